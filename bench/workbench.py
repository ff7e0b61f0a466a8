"""Times the workbench's answers about a large result: a wave on a hollow half ellipsoid of 12 million tetrahedra.

build/venv/bin/python bench/workbench.py build/vivace
"""

import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import h5py
import numpy as np

SIDE, STEPS = 224, 10


def write_result(file: Path) -> int:
    """As Vivace lays out fields.vtkhdf. Returns the number of tetrahedra."""
    axis = np.linspace(-1, 1, SIDE)
    radius = np.sqrt(axis[:, None, None] ** 2 + axis[:, None] ** 2 + ((axis - 1) / 2) ** 2)
    cubes = np.flatnonzero(np.pad(((radius > 0.865) & (radius < 1))[:-1, :-1, :-1], (0, 1))).astype(np.int32)
    walks = [np.cumsum([0, *order]) for order in itertools.permutations([1, SIDE, SIDE**2])]
    corners = (cubes[:, None, None] + np.array(walks, np.int32)).ravel()
    used = np.zeros(SIDE**3, bool)
    used[corners] = True
    corners = (np.cumsum(used, dtype=np.int32) - 1)[corners]
    points = 0.3 * np.argwhere(used.reshape(SIDE, SIDE, SIDE))
    height = points[corners[::4], 2].astype(np.float32)
    with h5py.File(file, "w") as root:
        group = root.create_group("VTKHDF")
        group.update(Points=points, Connectivity=corners, Offsets=np.arange(0, len(corners) + 1, 4, dtype=np.int32))
        group["Steps/Values"] = np.arange(STEPS, dtype=float)
        group["CellData/tag"] = np.ones(len(height), np.int32)
        voltage = group.create_dataset("CellData/voltage", (STEPS * len(height),), "f4")
        for step in range(STEPS):
            voltage[step * len(height) : (step + 1) * len(height)] = 55 * np.tanh(7 * step - height) - 30
    return len(height)


def report(what: str, address: str, requests: list[dict[str, object]]) -> None:
    seconds = []
    for request in requests:
        body = json.dumps({"path": "fields.vtkhdf", "field": "voltage"} | request).encode()
        start = time.perf_counter()
        size = len(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, body).read())
        seconds.append(time.perf_counter() - start)
    print(f"{what}: {statistics.median(seconds):.2f} s, {size / 1e6:.2f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print(f"{write_result(Path(folder) / 'fields.vtkhdf')} tetrahedra")
        with subprocess.Popen([sys.argv[1], "serve", folder], stdout=subprocess.PIPE, text=True) as server:
            try:
                api = next(line.strip() for line in server.stdout or [] if "http://" in line) + "api/"
                steps = range(STEPS)
                report("opening the file", api + "fields", [{}])
                report("the first 3-D view", api + "view", [{"step": 0}])
                report("another time", api + "view", [{"step": step, "values_only": True} for step in steps])
                report("another slice", api + "view", [{"step": 5, "axis": 0, "at": 20.1 + step} for step in steps])
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
