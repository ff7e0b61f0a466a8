"""A simulation that Python steps."""

import json
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from vivace import _core
from vivace._memory_result import MemoryResult
from vivace._request import Case, Request, settings_of, time_in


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
        request = Request.of(case, set, device=device, threads=threads, quiet=bool(quiet), plugins=bool(plugins))
        self._take(_core.Session(_core.Model(request), ()))

    def _take(self, session: _core.Session) -> None:
        self._session = session
        self._lock = threading.RLock()  # the engine works without the GIL

    @classmethod
    def _of(cls, session: _core.Session) -> "Simulation":
        simulation = cls.__new__(cls)
        simulation._take(session)
        return simulation

    @property
    def time(self) -> float:
        with self._lock:
            return self._session.time

    @property
    def end(self) -> float:
        """The case's end, beyond which it does not advance."""
        with self._lock:
            return self._session.end

    @property
    def time_unit(self) -> str:
        with self._lock:
            return self._session.unit

    @property
    def steps(self) -> int:
        with self._lock:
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

    def set(self, values: Mapping[str, Any]) -> None:
        """Gives changeable keys other values from now on. After an InputError, all is as it was."""
        with self._lock:
            self._session.change(settings_of(values))

    def copy(self) -> "Simulation":
        """A simulation in the same state, which goes on by itself."""
        with self._lock:
            return self._of(self._session.copy())

    def __copy__(self) -> "Simulation":
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Simulation":
        return self.copy()

    @property
    def case(self) -> dict[str, Any]:
        """The case with every default, and with a [[change]] for each `set`. Running it repeats this simulation."""
        with self._lock:
            return dict(json.loads(self._session.case()))

    def result(self) -> MemoryResult:
        """What a run that had stopped here would give, without frames."""
        with self._lock:
            return MemoryResult(self._session.result())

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
