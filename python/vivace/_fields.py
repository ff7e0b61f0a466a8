"""Reads one frame of a VTKHDF file that Vivace wrote."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from vivace._errors import InputError, import_extra

COUNTS = {"PointData": "NumberOfPoints", "CellData": "NumberOfCells"}


@contextmanager
def opened(file: Path) -> Iterator[h5py.File]:
    """Without HDF5's lock, which many network file systems refuse. Vivace never changes a file in place.

    locking=False would fail where the caller has the same file open in the usual way.
    """
    with file.open("rb") as stream, h5py.File(stream) as hdf:
        yield hdf


def field_names(file: Path) -> list[str]:
    with opened(file) as hdf:
        return [name for place in COUNTS for name in hdf.get(f"VTKHDF/{place}", ())]


def frame_times(file: Path) -> NDArray[np.float64] | None:
    """None for a file of one frame, which has no time axis."""
    with opened(file) as hdf:
        return np.asarray(hdf["VTKHDF/Steps/Values"]) if "VTKHDF/Steps" in hdf else None


def frame_number(file: Path, frame: int) -> int:
    times = frame_times(file)
    count = 1 if times is None else len(times)
    if not -count <= frame < count:
        raise InputError(f"{file} has {count} frames, so there is no frame {frame}.")
    return frame % count


def read_field(file: Path, name: str, frame: int) -> NDArray[Any]:
    step = frame_number(file, frame)
    if name not in (names := field_names(file)):
        raise InputError(f'{file} has no field "{name}"; choose from {", ".join(names)}.')
    with opened(file) as hdf:
        root = hdf["VTKHDF"]
        place = next(place for place in COUNTS if f"{place}/{name}" in root)
        values = root[place][name]
        if "Steps" not in root:
            return np.asarray(values)
        if COUNTS[place] not in root:  # an image
            return np.asarray(values[step])
        first = root[f"Steps/{place}Offsets/{name}"][step]
        return np.asarray(values[first : first + root[COUNTS[place]][0]])


def read_dataset(file: Path, frame: int) -> Any:
    os.environ.setdefault("HDF5_USE_FILE_LOCKING", "FALSE")  # the only way to tell VTK's own copy of HDF5
    reader = import_extra("pyvista").get_reader(file)  # a new one: VTK 9.7's cache mixes up an image's steps
    reader.reader.SetStep(frame_number(file, frame))
    return reader.read()
