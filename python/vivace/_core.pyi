from pathlib import Path
from typing import Any, Protocol

from vivace._request import Output, Request

version: str

class Transport(Protocol):
    """What carries letters between the ranks of a run. `trouble` is the error that the sender is handling, or ""."""

    rank: int
    hosts: list[int]  # for each rank, a number that those on one machine share
    def send(self, to: int, label: str, letter: bytes, trouble: str) -> None:
        """Returns at once."""
    def receive(self, label: str) -> tuple[bytes, str]:
        """Waits for the letter with this label, and returns it with its sender's trouble."""

def run(request: Request, output: Output, transport: Transport | None = None) -> int:
    """Runs without the GIL. The last of several runs to end returns the signal that Python has missed, or 0."""

def request_stop() -> None:
    """Asks this process's runs to stop at their next pause, with a checkpoint."""

def read_case(request: Request) -> tuple[str, bool]:
    """Checks the keys. Returns them as JSON, and whether the task gains from a GPU."""

def time_in(text: str, unit: str) -> float: ...
def examples() -> dict[str, str]: ...
def write_example(name: str, folder: Path) -> Path: ...

class Session:
    def __init__(self, request: Request) -> None: ...
    @property
    def time(self) -> float: ...
    @property
    def steps(self) -> int: ...
    @property
    def end(self) -> float: ...
    @property
    def unit(self) -> str: ...
    @property
    def device(self) -> str: ...
    @property
    def warnings(self) -> list[str]: ...
    def advance(self, until: float) -> bool:
        """Works for about a second at most, and returns whether it has got there."""
    def observe(self) -> list[tuple[str, float]]: ...
    def state_hash(self) -> str: ...
    def arrays(self) -> dict[str, Any]: ...
