"""The `cardiac-heart` workload on a ventricle that Gmsh meshes, whose slivers set the diffusion's sub-steps.

    pip install gmsh numpy
    bench/cardiac_gmsh.py FOLDER [--size 1] && vivace run FOLDER/case.toml

The default size gives about 12 million tetrahedra, with a mean edge of 0.4 mm.
"""

import argparse
import os
from pathlib import Path

import gmsh
import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Indices = NDArray[np.int64]

RADIUS, DEPTH, WALL, BASE = 20.0, 48.0, 8.8, 10.0  # mm
HEADER = "# vtk DataFile Version 3.0\nventricle\nBINARY\nDATASET UNSTRUCTURED_GRID\n"
CASE = """model = "cardiac"
mesh = {{ file = "ventricle.vtk", unit = "mm" }}
time.end = 1000
output.fields = []
stimulus = [{{ ball = {{ center = [{0}, 0, 0], radius = 1.5 }}, amplitude = "50000 uA/cm^3", duration = 2 }}]
probe = [{{ name = "along", at = [0, {0}, 0] }}, {{ name = "across", at = [0, 0, {1}] }}]
"""


def mesh(size: float) -> tuple[Reals, Indices]:
    gmsh.initialize()
    for option, value in {
        "General.Verbosity": 2,
        "General.NumThreads": os.cpu_count() or 1,
        "Mesh.Algorithm3D": 10,  # parallel Delaunay
        "Mesh.MeshSizeMin": 0.285,
        "Mesh.MeshSizeMax": 0.285,
    }.items():
        gmsh.option.setNumber(option, value)
    occ = gmsh.model.occ

    def ellipsoid(wall: float) -> list[tuple[int, int]]:
        solid = [(3, occ.addSphere(0, 0, 0, 1))]
        occ.dilate(solid, 0, 0, 0, *(size * (length + wall) for length in (RADIUS, RADIUS, DEPTH)))
        return solid

    occ.cut(ellipsoid(WALL), [*ellipsoid(0), (3, occ.addBox(-99, -99, size * BASE, 198, 198, 99))])
    occ.synchronize()
    gmsh.model.mesh.generate(3)
    tags, coordinates, _ = gmsh.model.mesh.getNodes()
    points = np.zeros((int(tags.max()), 3))
    points[tags - 1] = coordinates.reshape(-1, 3)
    return points, gmsh.model.mesh.getElementsByType(4)[1].reshape(-1, 4).astype(np.int64) - 1


def fibers(centers: Reals) -> Reals:
    """They turn from 60 degrees at the inside of the wall to -60 at the outside."""
    inner = np.array([RADIUS, RADIUS, DEPTH])
    inside, outside = (np.linalg.norm(centers / axes, axis=1) for axes in (inner, inner + WALL))
    angle = np.radians(60 - 120 * (inside - 1) / (inside - outside))[:, None]
    normal = centers / (inner + WALL / 2) ** 2
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    around = np.cross([1e-12, 0, 1], normal)
    around /= np.linalg.norm(around, axis=1, keepdims=True)
    return np.asarray(np.cos(angle) * around + np.sin(angle) * np.cross(normal, around))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=float, default=1, help="scales the ventricle, and not its elements")
    options = parser.parse_args()
    size, folder = options.size, options.folder
    points, tets = mesh(size)
    count = len(tets)
    sections = {
        f"{HEADER}POINTS {len(points)} double": points.astype(">f8"),
        f"CELLS {count} {5 * count}": np.insert(tets, 0, 4, axis=1).astype(">i4"),
        f"CELL_TYPES {count}": np.full(count, 10, ">i4"),
        f"CELL_DATA {count}\nVECTORS fiber float": fibers(points[tets].mean(axis=1) / size).astype(">f4"),
    }
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "ventricle.vtk").open("wb") as file:
        for heading, values in sections.items():
            file.writelines([heading.encode(), b"\n", values.tobytes(), b"\n"])
    (folder / "case.toml").write_text(CASE.format(size * (RADIUS + WALL / 2), -size * (DEPTH + WALL / 2)))
    print(f"{count} tetrahedra")


if __name__ == "__main__":
    main()
