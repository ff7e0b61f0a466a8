"""Meshes as users bring them, cut from lattices and saved as openCARP's files."""

import itertools

import numpy as np

FIVE_TETRAHEDRA = [
    [(0, 0, 0), (1, 1, 0), (1, 0, 1), (0, 1, 1)],
    [(1, 0, 0), (0, 0, 0), (1, 1, 0), (1, 0, 1)],
    [(0, 1, 0), (0, 0, 0), (1, 1, 0), (0, 1, 1)],
    [(0, 0, 1), (0, 0, 0), (1, 0, 1), (0, 1, 1)],
    [(1, 1, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1)],
]


def lattice(ticks, five=False):
    """Points and elements between the ticks along each axis. Voxels are cut as by Kuhn, or into five tetrahedra."""
    shape = [len(along) for along in ticks]
    axes = range(len(shape))
    points = np.zeros((np.prod(shape), 3))
    points[:, : len(shape)] = list(itertools.product(*ticks))
    voxels = np.array(list(itertools.product(*(range(n - 1) for n in shape))))[:, None, None]
    if five:
        corners = np.array(FIVE_TETRAHEDRA)[None] ^ (voxels % 2)
    else:
        orders = itertools.permutations(axes)
        corners = np.array([[[a in order[:k] for a in axes] for k in range(len(shape) + 1)] for order in orders])[None]
    nodes = np.ravel_multi_index(tuple(np.moveaxis(voxels + corners, -1, 0)), shape)
    return points, nodes.reshape(-1, len(shape) + 1)


def save(folder, points, elements, tags=1, fibers=(1, 0, 0)):
    """As mesh.pts, mesh.elem and mesh.lon, from millimeters."""
    kind = {2: "Ln", 3: "Tr", 4: "Tt"}[elements.shape[1]]
    rows = np.column_stack([elements, np.broadcast_to(tags, len(elements))])
    np.savetxt(folder / "mesh.pts", 1000 * points, "%.4f", header=str(len(points)), comments="")
    np.savetxt(folder / "mesh.elem", rows, kind + " %d" * rows.shape[1], header=str(len(rows)), comments="")
    np.savetxt(folder / "mesh.lon", np.broadcast_to(fibers, (len(rows), 3)), "%.8f", header="1", comments="")
