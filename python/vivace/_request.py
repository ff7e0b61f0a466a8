"""What to run and where to write it. These two go whole to the engine, here or on Ray's actors."""

import hashlib
import json
import numbers
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vivace import _core
from vivace._errors import InputError

PathLike = str | os.PathLike[str]
Case = PathLike | Mapping[str, Any]
Setting = tuple[str, Any] | str  # a key and its value, or what was typed after --set


@dataclass(frozen=True)
class Request:
    """A case and how to compute it. The engine reads it in python/extension/request.cpp."""

    file: Path
    values: dict[str, Any] | None = None  # which stand for the file's
    settings: tuple[Setting, ...] = ()
    device: str = "auto"
    threads: int | None = None
    quiet: bool = False
    plugins: bool = False

    @classmethod
    def of(cls, case: Case, changes: Mapping[str, Any] | None, **options: Any) -> "Request":
        settings = settings_of(changes)
        if isinstance(case, Mapping):
            return cls(Path("<dict>"), plain(case), settings, **options)
        return cls(Path(case).expanduser(), None, settings, **options)

    def default_folder(self) -> Path:
        """Beside the file. A dict is known by its content, less what a resume may change."""
        if self.values is None:
            return self.file.with_name(f"{self.file.stem}-results")
        case = plain(self.values)
        case.pop("output", None)
        if isinstance(case.get("time"), dict):
            case["time"].pop("end", None)
        digest = hashlib.sha256(json.dumps(case, sort_keys=True).encode()).hexdigest()
        return Path(f"case-{digest[:8]}-results")

    def __post_init__(self) -> None:
        if self.threads is None:
            return
        if not (isinstance(self.threads, numbers.Integral) and 1 <= self.threads <= 4096):
            raise InputError(f"threads={self.threads!r} is not a whole number from 1 to 4096.")
        object.__setattr__(self, "threads", int(self.threads))  # it may be NumPy's


@dataclass(frozen=True)
class Output:
    """A run's results folder, and when to stop."""

    folder: Path
    resume: bool
    force: bool
    max_seconds: float | None

    @classmethod
    def of(
        cls, request: Request, folder: PathLike | None, resume: bool, force: bool, max_time: float | str | None
    ) -> "Output":
        if resume and force:
            raise InputError("resume goes on with a folder's results, and force replaces them. Choose one.")
        seconds = None if max_time is None else time_in(max_time, "s")
        return cls(Path(folder or request.default_folder()).expanduser(), bool(resume), bool(force), seconds)


def time_in(time: float | str, unit: str) -> float:
    """A number as it is, or text such as "2 h" in this unit."""
    value = _core.time_in(time, unit) if isinstance(time, str) else float(time)
    if not value >= 0:
        raise InputError(f"{time!r} is not a time from 0 on.")
    return value


def settings_of(values: Mapping[str, Any] | None) -> tuple[Setting, ...]:
    """As in a case, a key that is None is left out."""
    return tuple(plain(values or {}).items())


def plain(value: object) -> Any:
    """A copy in Python's own numbers, text, lists and dicts."""
    match value:
        case _ if hasattr(value, "__array__"):  # NumPy's arrays and numbers, and pandas' tables
            array = np.asarray(value)
            if array.dtype.kind not in "mM" and not np.ma.is_masked(value):  # which would pass for plain numbers
                return plain(array.tolist())
        case bool():
            return value
        case str():
            return value.encode(errors="replace").decode()
        case numbers.Integral() if -(2**63) <= int(value) < 2**63:
            return int(value)
        case numbers.Real():
            return float(value)
        case os.PathLike():
            return plain(os.fspath(value))
        case Mapping():
            return {str(key): plain(item) for key, item in value.items() if item is not None}
        case list() | tuple() | range():
            return [plain(item) for item in value]
    raise InputError(f"a case holds numbers, text, paths, lists and dicts, not {value!r}.")
