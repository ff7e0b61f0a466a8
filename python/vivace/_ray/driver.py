"""Starts an actor for each box and watches them. When one is lost, all begin again from the last checkpoint."""

import fcntl
import itertools
import json
import math
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError

from vivace._errors import Error
from vivace._ray.placement import on_each_node, placed_boxes
from vivace._request import Output, Request

MOST_RESTARTS = 5


def run_boxes(request: Request, output: Output, resolved: str, gains_from_gpu: bool) -> int:
    """Returns the signal that stopped the run, or 0."""
    # An actor has its own working folder.
    request = replace(request, file=request.file.absolute())
    output = replace(output, folder=output.folder.absolute())
    parts = json.loads(resolved).get("domain", {}).get("boxes")
    wants_gpus = request.device.startswith("cuda") or (request.device == "auto" and gains_from_gpu)
    deadline = None if output.max_seconds is None else time.monotonic() + output.max_seconds
    earlier_run = identity(output.folder)
    signals: list[int] = []
    restarts = 0
    while True:
        gpus = sum(on_each_node("GPU")) if wants_gpus else 0
        count = math.prod(parts) if isinstance(parts, list) else gpus or len(on_each_node("CPU")) or 1
        try:
            with placed_boxes(count, request.threads, gpus > 0) as (boxes, threads):
                nodes = ray.get([box.node.remote() for box in boxes])
                if deadline is not None:
                    output = replace(output, max_seconds=deadline - time.monotonic())
                with collecting(signals):
                    ray.get(
                        [box.start.remote(boxes, nodes, replace(request, threads=threads), output) for box in boxes]
                    )
                    watch(boxes, signals)
            return signals[-1] if signals else 0
        except RayError as loss:
            if (restarts := restarts + 1) > MOST_RESTARTS:
                raise Error(f"Ray lost an actor {restarts} times. Resume when the cluster is sound. {loss}") from None
            print("warning: Ray lost an actor. Starting again from the last checkpoint.", file=sys.stderr)
        wait_for_unlock(output.folder)
        if identity(output.folder) != earlier_run:
            output = replace(output, resume=True, force=False)


def watch(boxes: list[Any], signals: list[int]) -> None:
    for polls in itertools.count(1):
        endings = ray.get([box.poll.remote(bool(signals)) for box in boxes])
        for ending in endings:
            if isinstance(ending, Error):
                raise ending
        if all(endings):
            return
        time.sleep(min(0.05 * polls, 1))  # a poll costs as much as a letter


@contextmanager
def collecting(signals: list[int]) -> Iterator[None]:
    """As in the engine, a signal only asks for a stop with a checkpoint, and the third does not wait for it."""

    def collect(number: int, _: object) -> None:
        signals.append(number)
        if len(signals) >= 3:
            raise KeyboardInterrupt

    may_handle = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1) if may_handle else ()
    before = {number: signal.signal(number, collect) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)


def identity(folder: Path) -> tuple[int, int] | None:
    """Changes when a run has made the folder its own. Until then, a checkpoint there is some other run's."""
    with suppress(OSError):
        status = (folder / "case.toml").stat()
        return status.st_ino, status.st_mtime_ns
    return None


def wait_for_unlock(folder: Path, seconds: float = 60) -> None:
    """A killed actor holds the folder's lock until its process is gone."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            with (folder / "vivace.files").open() as ledger:
                return fcntl.flock(ledger, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.1)
        except OSError:  # no folder yet, or no locks
            return
