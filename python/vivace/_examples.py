"""The examples that are built into Vivace."""

from pathlib import Path

from vivace import _core
from vivace._request import PathLike


def examples() -> dict[str, str]:
    """Each example's summary, by its name."""
    return _core.examples()


def new(example: str, folder: PathLike | None = None) -> Path:
    """Writes an example and its inputs, replacing nothing, and returns the path of its case."""
    return _core.write_example(example, Path(Path(example).name if folder is None else folder).expanduser())
