"""What to run and where to write it. These two go whole to the engine, here or on Ray's actors."""

import hashlib
import json
import numbers
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vivace import _core
from vivace._errors import InputError

PathLike = str | os.PathLike[str]
Case = PathLike | Mapping[str, Any]


@dataclass(frozen=True)
class Request:
    """A case and how to compute it. The engine reads it in python/extension/request.cpp."""

    file: Path
    text: str | None = None  # TOML that stands for the file's
    settings: tuple[str, ...] = ()  # as after --set
    device: str = "auto"
    threads: int | None = None
    quiet: bool = False
    plugins: bool = False

    @classmethod
    def of(cls, case: Case, changes: Mapping[str, Any] | None, **options: Any) -> "Request":
        settings = tuple(f"{key}={to_toml(value)}" for key, value in (changes or {}).items())
        if isinstance(case, Mapping):
            return cls(Path("<dict>"), "\n".join(assignments(case)), settings, **options)
        return cls(Path(case).expanduser(), None, settings, **options)

    def default_folder(self) -> Path:
        """Beside the file. A dict is known by its content, less what a resume may change."""
        if self.text is None:
            return self.file.with_name(f"{self.file.stem}-results")
        case = tomllib.loads(self.text)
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


def assignments(table: Mapping[str, Any]) -> list[str]:
    return [f"{to_toml(str(key))} = {to_toml(value)}" for key, value in table.items() if value is not None]


def to_toml(value: object) -> str:
    match value:
        case _ if hasattr(value, "__array__"):  # NumPy's arrays and numbers, and pandas' tables
            return to_toml(np.asarray(value).tolist())
        case bool() | str():
            return json.dumps(value, ensure_ascii=False)
        case numbers.Integral():
            return str(int(value))
        case numbers.Real():
            return repr(float(value))
        case os.PathLike():
            return to_toml(os.fspath(value))
        case Mapping():
            return "{" + ", ".join(assignments(value)) + "}"
        case list() | tuple() | range():
            return "[" + ", ".join(map(to_toml, value)) + "]"
    raise InputError(f"a case holds numbers, text, paths, lists and dicts, not {value!r}.")
