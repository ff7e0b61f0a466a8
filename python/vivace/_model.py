"""A case that is read once, and run in memory as often as wanted."""

import signal
from collections.abc import Mapping
from typing import Any

from vivace import _core
from vivace._memory_result import MemoryResult
from vivace._request import Case, Request, settings_of
from vivace._simulation import Simulation


class Model:
    """A case, a file or a dict. Its runs and simulations share the meshes, images and tables that it has prepared."""

    def __init__(
        self,
        case: Case,
        *,
        set: Mapping[str, Any] | None = None,
        device: str = "auto",
        threads: int | None = None,
        quiet: bool = True,
        plugins: bool = False,
    ) -> None:
        self._model = _core.Model(
            Request.of(case, set, device=device, threads=threads, quiet=bool(quiet), plugins=bool(plugins))
        )
        self._model.check()

    def run(self, values: Mapping[str, Any] | None = None) -> MemoryResult:
        """Runs the case with these keys changed, as in {"cell.scale.gKr": 0.5}. It writes no file."""
        delivery, missed = self._model.run(settings_of(values))
        if missed:
            signal.raise_signal(missed)  # the run has stopped, so the signal may now have its usual effect
        return MemoryResult(delivery)

    def simulation(self, values: Mapping[str, Any] | None = None) -> Simulation:
        """The case with these keys changed, set up at time 0."""
        return Simulation._of(_core.Session(self._model, settings_of(values)))
