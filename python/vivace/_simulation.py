"""A simulation that Python steps."""

import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from vivace import _core
from vivace._request import Case, Request, time_in


class Simulation:
    """A case, a file or a dict, set up at time 0. It writes no files."""

    def __init__(
        self,
        case: Case,
        *,
        set: Mapping[str, Any] | None = None,
        device: str = "auto",
        threads: int | None = None,
        quiet: bool = False,
        plugins: bool = False,
    ) -> None:
        self._session = _core.Session(
            Request.of(case, set, device=device, threads=threads, quiet=bool(quiet), plugins=bool(plugins))
        )
        self._lock = threading.RLock()  # the engine works without the GIL

    @property
    def time(self) -> float:
        return self._session.time

    @property
    def end(self) -> float:
        """The case's end, beyond which it does not advance."""
        return self._session.end

    @property
    def time_unit(self) -> str:
        return self._session.unit

    @property
    def steps(self) -> int:
        return self._session.steps

    @property
    def device(self) -> str:
        """Where the state lies: "cpu" or "cuda:N"."""
        return self._session.device

    @property
    def warnings(self) -> list[str]:
        with self._lock:
            return self._session.warnings

    def advance(self, until: float | str | None = None) -> None:
        """Steps until a time, such as 10 or "2 h", is reached; by default the end. Ctrl-C leaves it after a step."""
        goal = self.end if until is None else time_in(until, self.time_unit)
        arrived = False
        while not arrived:
            with self._lock:
                arrived = self._session.advance(goal)

    def observe(self) -> dict[str, float]:
        """The row that series.csv would have now."""
        with self._lock:
            return {"time": self.time, **dict(self._session.observe())}

    @property
    def state(self) -> dict[str, Any]:
        """The engine's own arrays, read-only: NumPy's on the CPU, and objects for any `from_dlpack` on a GPU.

        They are current until the next `advance`. Copy what is to be kept.
        """
        with self._lock:
            arrays = self._session.arrays()
        return {name: np.asarray(array) for name, array in arrays.items()} if self.device == "cpu" else arrays

    @property
    def state_hash(self) -> str:
        with self._lock:
            return self._session.state_hash()

    def __repr__(self) -> str:
        return f"<vivace.Simulation at {self.time:g} of {self.end:g} {self.time_unit} on {self.device}>"
