"""The actor that holds one rank of the engine, and carries its letters."""

import threading
from collections import deque
from typing import Any

import ray

from vivace import _core
from vivace._errors import Error
from vivace._request import Output, Request

# Ray puts an argument of over 100 KiB into its object store, which costs more than the call itself.
LONGEST_PAGE = 100_000
MOST_PAGES = 40  # they are copied more often than a stored letter, and Ray takes only 10 MB of them


def pages_of(letter: bytes) -> list[bytes]:
    if len(letter) > MOST_PAGES * LONGEST_PAGE:
        return [letter]
    return [letter[start : start + LONGEST_PAGE] for start in range(0, len(letter), LONGEST_PAGE)]


class Box:
    """The engine runs on a thread of its own, so that the actor is always free to take a letter or a poll."""

    def __init__(self, rank: int) -> None:
        self.rank = rank
        self.hosts: list[int] = []
        self._boxes: list[Any] = []
        self._inbox: dict[str, tuple[bytes, str]] = {}
        self._arrival = threading.Condition()
        self._receipts: deque[Any] = deque()
        self._stop = _core.StopToken()
        self._ending: bool | Error = False

    def node(self) -> str:
        return str(ray.get_runtime_context().get_node_id())

    def start(self, boxes: list[Any], nodes: list[str], request: Request, output: Output) -> None:
        self._boxes = boxes
        self.hosts = [nodes.index(node) for node in nodes]

        def work() -> None:
            try:
                _core.run(request, output, self, self._stop)
                self._ending = True
            except Error as error:
                self._ending = error
            except BaseException as error:  # whatever it is, the others must not wait for this rank
                self._ending = Error(f"box {self.rank} failed with {type(error).__name__}: {error}")

        threading.Thread(target=work, daemon=True).start()

    def poll(self, stop: bool) -> bool | Error:
        """Whether the engine has ended, or else its error. Raises Ray's error for a letter that was lost."""
        if stop:
            self._stop.request()
        receipts = [self._receipts.popleft() for _ in range(len(self._receipts))]
        if receipts:
            arrived, under_way = ray.wait(receipts, num_returns=len(receipts), timeout=0)
            ray.get(arrived)
            self._receipts.extend(under_way)
        return self._ending

    def deliver(self, label: str, trouble: str, *pages: bytes) -> None:
        with self._arrival:
            self._inbox[label] = b"".join(pages), trouble
            self._arrival.notify()

    # The engine's thread calls these two. Ray frees a letter once it is delivered, since nothing refers to it.

    def send(self, to: int, label: str, letter: bytes, trouble: str) -> None:
        if to == self.rank:
            self.deliver(label, trouble, letter)
        else:
            self._receipts.append(self._boxes[to].deliver.remote(label, trouble, *pages_of(letter)))

    def receive(self, label: str) -> tuple[bytes, str]:
        with self._arrival:
            self._arrival.wait_for(lambda: label in self._inbox)
            return self._inbox.pop(label)
