"""Turns a CellML file into the C++ header of a cell model plug-in. It needs Myokit, and nothing else of Vivace's."""

import sys
from pathlib import Path


class CellmlError(Exception):
    """Why a file cannot be a cell model, and what to do about it."""


def to_header(file: Path) -> str:
    """The header that `vivace compile` compiles for this file. Raises CellmlError."""
    try:
        from .read import read_cell
    except ModuleNotFoundError as error:
        raise CellmlError(
            f"reading CellML needs Myokit, and this Python has no module {error.name}. Run `pip install myokit`, "
            "which is the extra `cellml`, or set VIVACE_PYTHON to a Python that has it."
        ) from error
    from .write import write_header

    sys.setrecursionlimit(max(sys.getrecursionlimit(), 20000))  # a large chain's solution is one deep formula
    try:
        return write_header(read_cell(file))
    except CellmlError as error:
        raise CellmlError(f"{file}: {error}") from error
