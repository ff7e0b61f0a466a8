"""A results folder, read."""

import csv
import html
import io
import json
import tomllib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vivace import _fields
from vivace._errors import InputError, import_extra
from vivace._request import PathLike

if TYPE_CHECKING:
    import pandas

SUMMARY_FORMAT = 1


class Findings:
    """What any result has, in a folder or in memory."""

    summary: dict[str, Any]

    @property
    def finished(self) -> bool:
        return bool(self.summary["status"] == "finished")

    @property
    def results(self) -> dict[str, Any]:
        """What the run found, in the model's own units."""
        return dict(self.summary["results"])

    @property
    def warnings(self) -> list[str]:
        return list(self.summary["warnings"])

    @property
    def state_hash(self) -> str | None:
        """None after a failure."""
        digits: str | None = self.summary["state_hash"]
        return digits

    @property
    def units(self) -> dict[str, dict[str, str | None]]:
        """Of each number, under "results", "series", "fields" and each table's name."""
        return dict(self.summary.get("units", {}))


def answer_of(report: dict[str, Any], *more: tuple[str, object]) -> str:
    """The answer and its facts, as the command prints them."""
    rows = [*((fact["label"], fact["value"]) for fact in report["facts"]), *more]
    width = max((len(label) for label, _ in rows), default=0)
    return "\n".join([report["answer"], *(f"  {label:{width}}  {value}" for label, value in rows)])


class Result(Findings):
    """A run that has finished, stopped or failed. In a notebook it shows its report."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser().absolute()
        if (self.folder / "vivace.files").exists() and not (self.folder / "summary.json").exists():
            raise InputError(
                f"{self.folder} has no summary yet: its run is still going, or was killed and can be resumed."
            )
        # The small files are read at once, so that they outlast the folder's next use.
        small = (self.folder / name for name in ("summary.json", "case.toml", "series.csv"))
        self._kept = {file.name: file.read_bytes() for file in small if file.is_file()}
        self.summary = self._json("summary.json")
        if self.summary.get("format", 0) > SUMMARY_FORMAT:
            raise InputError(f"{self.folder} is from a later release of Vivace.")

    @cached_property
    def case(self) -> dict[str, Any]:
        """The case with every default filled in, which `run` takes as it is."""
        case: dict[str, Any] = self._with_whole_paths(tomllib.loads(self._bytes("case.toml").decode()))
        return case

    def _with_whole_paths(self, value: Any) -> Any:
        """case.toml names the copies of its inputs from its own folder, and a dict's paths are from the working one."""
        if isinstance(value, dict):
            return {key: self._with_whole_paths(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._with_whole_paths(item) for item in value]
        is_copy = isinstance(value, str) and value.startswith("inputs/") and (self.folder / value).is_file()
        return str(self.folder / value) if is_copy else value

    @cached_property
    def series(self) -> dict[str, NDArray[np.float64]]:
        """The columns of series.csv."""
        names, *rows = csv.reader(io.StringIO(self._bytes("series.csv").decode(), newline=""))
        return {name: np.array([float(row[i] or "nan") for row in rows]) for i, name in enumerate(names)}

    @property
    def fields(self) -> list[str]:
        """The names that `field` takes."""
        return _fields.field_names(self._file("fields.vtkhdf")) if (self.folder / "fields.vtkhdf").exists() else []

    @property
    def times(self) -> NDArray[np.float64]:
        """Of the frames."""
        times = _fields.frame_times(self._file("fields.vtkhdf"))
        return self.series["time"][:1] if times is None else times

    def field(self, name: str, frame: int = -1) -> NDArray[Any]:
        """One frame of a field: indexed [z, y, x] on voxels, and by node or element on a mesh."""
        return _fields.read_field(self._file("fields.vtkhdf"), name, frame)

    def to_pandas(self, table: str = "series") -> "pandas.DataFrame":
        """One of the folder's CSV files, such as "series" or "final_cells"."""
        return import_extra("pandas").read_csv(io.BytesIO(self._bytes(table.removesuffix(".csv") + ".csv")))

    def to_pyvista(self, name: str = "fields", frame: int = -1) -> Any:
        """One frame of one of the folder's VTKHDF files, such as "fields" or "cells"."""
        return _fields.read_dataset(self._file(name.removesuffix(".vtkhdf") + ".vtkhdf"), frame)

    def __str__(self) -> str:
        if not (self.folder / "report.json").exists():  # a run of a sweep
            return repr(self)
        return answer_of(self._json("report.json"), ("Report", self.folder / "report.html"))

    def __repr__(self) -> str:
        return f"<vivace.Result of {self.summary['model']}, {self.summary['status']}, in {self.folder}>"

    def _repr_html_(self) -> str | None:
        if not (self.folder / "report.json").exists():
            return None
        # A frame keeps the page's scripts and styles apart from the notebook's.
        page = html.escape(self._file("report.html").read_text("utf-8"))
        look = "width: 100%; height: 800px; border: 0"
        return f'<iframe sandbox="allow-scripts allow-downloads" style="{look}" srcdoc="{page}"></iframe>'

    def _file(self, name: str) -> Path:
        summary = self.folder / "summary.json"
        if (summary.read_bytes() if summary.is_file() else None) != self._kept.get(summary.name):
            raise InputError(f"{self.folder} no longer holds this run. Give each run a folder, or open it again.")
        file = self.folder / name
        if not file.is_file():
            alike = sorted(other.name for other in self.folder.glob(f"*{file.suffix}"))
            raise InputError(f"there is no {name} in {self.folder}{'; it has ' if alike else ''}{', '.join(alike)}.")
        return file

    def _bytes(self, name: str) -> bytes:
        return self._kept[name] if name in self._kept else self._file(name).read_bytes()

    def _json(self, name: str) -> dict[str, Any]:
        text = self._bytes(name)
        try:
            return dict(json.loads(text))
        except (ValueError, TypeError):
            raise InputError(f"{self.folder / name} is damaged.") from None


def open(folder: PathLike) -> Result:
    """Reads a results folder."""
    return Result(folder)
