"""The result of a run that wrote no file."""

import io
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vivace import _core
from vivace._errors import InputError, import_extra
from vivace._result import Findings, answer_of

if TYPE_CHECKING:
    import pandas


class MemoryResult(Findings):
    """Like a `Result`, but with no folder and no report."""

    def __init__(self, delivery: _core.Delivery) -> None:
        self._delivery = delivery
        self.summary = json.loads(delivery.summary())

    @cached_property
    def case(self) -> dict[str, Any]:
        """The case with every default filled in, which `run` takes as it is."""
        return dict(json.loads(self._delivery.case()))

    @cached_property
    def series(self) -> dict[str, NDArray[np.float64]]:
        """The columns that series.csv would have."""
        return {name: np.array(column) for name, column in self._delivery.series().items()}

    @property
    def fields(self) -> list[str]:
        """The names that `field` takes."""
        return list(self._frames[-1]) if self._frames else []

    @property
    def times(self) -> NDArray[np.float64]:
        """Of the frames."""
        return np.array(self._delivery.times())

    def field(self, name: str, frame: int = -1) -> NDArray[Any]:
        """One frame of a field, read-only: indexed [z, y, x] on voxels, and by node or element on a mesh."""
        if name not in self.fields:
            raise InputError(f'this run has no field "{name}"; it has {", ".join(self.fields) or "none"}.')
        if not -len(self._frames) <= frame < len(self._frames):
            raise InputError(f"this run has {len(self._frames)} frames, so there is no frame {frame}.")
        return self._frames[frame][name]

    @cached_property
    def maps(self) -> dict[str, NDArray[Any]]:
        """The fields that sum up the whole run, such as a heart's times of activation."""
        return self._delivery.maps()

    def to_pandas(self, table: str = "series") -> "pandas.DataFrame":
        """The series, or another of the run's tables, such as "probes"."""
        tables: dict[str, Any] = {"series.csv": self.series, **self._delivery.tables()}
        names = [name.removesuffix(".csv") for name, found in tables.items() if found and name.endswith(".csv")]
        if (name := table.removesuffix(".csv")) not in names:
            raise InputError(f'this run has no table "{name}"; it has {", ".join(names) or "none"}.')
        found, library = tables[f"{name}.csv"], import_extra("pandas")
        return library.read_csv(io.StringIO(found)) if isinstance(found, str) else library.DataFrame(found)

    @cached_property
    def _frames(self) -> list[dict[str, NDArray[Any]]]:
        return self._delivery.frames()

    def __str__(self) -> str:
        return answer_of(json.loads(self._delivery.report()))

    def __repr__(self) -> str:
        return f"<vivace.MemoryResult of {self.summary['model']}, {self.summary['status']}>"
