"""A day of the spheroid in tests/models/agents/test_tissue.hpp, from the equations in docs/agents.md.

It works in double precision, finds neighbors with a k-d tree, and solves for the steady oxygen by conjugate gradients.
Lengths are in um, and times in minutes.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import cg
from scipy.spatial import KDTree

Array = NDArray[np.float64]

PHENOTYPE_STEP, MECHANICS_STEP = 6, 0.2
HALF_SIDE, VOXEL, FREE_VOXELS = 180, 20, 16  # along an axis, between the two that are held
DIFFUSION, DECAY, BATH, UPTAKE, APOPTOSIS = 1e5, 0.1, 15, 20, 5.31667e-5

LIVE, APOPTOTIC, SWELLING, LYSED = range(4)
GROWN = np.array([0.75 * 2494, 0.25 * 540, 0.25 * (2494 - 540)])  # fluid, nuclear solid and cytoplasmic solid
FLUID_FRACTION = np.array([0.75, 0, 1, 0])  # by state, like the rates
RATES = np.array(
    [
        [0.05, 0.0055, 0.0045],
        [0.05, 5.83333e-3, 1.66667e-2],
        [1.11667e-2, 2.16667e-3, 5.33333e-5],
        [8.33333e-4, 2.16667e-3, 5.33333e-5],
    ]
)
CELL = np.dtype(
    [
        ("x", float, 3),
        ("velocity", float, 3),
        ("parts", float, 3),
        ("pressure", float),
        ("state", int),
        ("removal", float),
        ("rupture", float),
    ]
)
Cells = NDArray[np.void]


def radii(cells: Cells) -> Array:
    return np.cbrt(cells["parts"].sum(axis=1) * 3 / (4 * np.pi))


def hill(signal: Array, half_max: float, power: float) -> Array:
    return signal**power / (signal**power + half_max**power)


def oxygen_of(cells: Cells) -> tuple[Array, float]:
    """The level at each cell, and the lowest anywhere. The unknown is the shortfall from the bath's level."""
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (FREE_VOXELS, FREE_VOXELS)) * DIFFUSION / VOXEL**2
    voxel = np.ravel_multi_index(((cells["x"] + HALF_SIDE) // VOXEL - 1).astype(int).T, [FREE_VOXELS] * 3)
    uptake = np.where(cells["state"] == LIVE, UPTAKE, UPTAKE / 10) * cells["parts"].sum(axis=1) / VOXEL**3
    loss = DECAY + np.bincount(voxel, uptake, FREE_VOXELS**3)
    shortfall, failed = cg(sparse.kronsum(sparse.kronsum(line, line), line) + sparse.diags(loss), BATH * loss)
    assert not failed
    return BATH - shortfall[voxel], BATH - shortfall.max()


def after_phenotype(cells: Cells, oxygen: Array, time: float, random: np.random.Generator) -> Cells:
    state, parts = cells["state"], cells["parts"]
    goals = np.outer(state == LIVE, GROWN)
    goals[:, 0] = FLUID_FRACTION[state] * parts.sum(axis=1)
    parts += PHENOTYPE_STEP * RATES[state] * (goals - parts)
    state[(state == SWELLING) & (parts.sum(axis=1) >= cells["rupture"])] = LYSED

    death = APOPTOSIS + 0.0028 * (1 - hill(oxygen, 5, 8))
    dies = (state == LIVE) & (random.exponential(1 / death) < PHENOTYPE_STEP)
    state[dies] = np.where(random.random(len(cells)) < APOPTOSIS / death, APOPTOTIC, SWELLING)[dies]
    cells["removal"][dies] = time + 516
    cells["rupture"][dies] = 2 * parts[dies].sum(axis=1)

    entry = 0.002 * hill(oxygen, 10, 4) * (1 - hill(cells["pressure"], 2, 4))
    divides = (state == LIVE) & (random.random(len(cells)) < np.expm1(entry * PHENOTYPE_STEP))
    axis = random.normal(size=(divides.sum(), 3))
    axis *= (radii(cells[divides]) / np.linalg.norm(axis, axis=1))[:, None]
    parts[divides] /= 2
    daughters = cells[divides]
    daughters["x"] += axis
    daughters["velocity"] = 0
    cells["x"][divides] -= axis / 2
    return np.concatenate([cells[(state != APOPTOTIC) | (time < cells["removal"])], daughters])


def move(cells: Cells, steps: int) -> None:
    """For a time in which no two cells come 3 um nearer, so that one search for pairs serves."""
    radius = radii(cells)
    i, j = KDTree(cells["x"]).query_pairs(2.5 * radius.max() + 3, output_type="ndarray").T
    near = np.linalg.norm(cells["x"][i] - cells["x"][j], axis=1) < 1.25 * (radius[i] + radius[j]) + 3
    i, j = i[near], j[near]
    touching = radius[i] + radius[j]
    rows = np.arange(0, 2 * len(i) + 1, 2)
    pairs = sparse.csr_array(
        (np.tile([1.0, -1.0], len(i)), np.column_stack([i, j]).ravel(), rows), (len(i), len(cells))
    )
    for _ in range(steps):
        apart = pairs @ cells["x"]
        distance = np.sqrt(np.einsum("ij,ij->i", apart, apart))
        overlap = np.maximum(1 - distance / touching, 0) ** 2
        push = 10 * overlap - 0.4 * np.maximum(1 - distance / (1.25 * touching), 0) ** 2
        velocity = pairs.T @ (apart * (push / distance)[:, None])
        cells["x"] += MECHANICS_STEP * (1.5 * velocity - 0.5 * cells["velocity"])
        cells["velocity"] = velocity
    cells["pressure"] = abs(pairs).T @ overlap / 0.027288820670331


def after_a_day(seed: int) -> tuple[int, float, float]:
    """The live cells, the radius of gyration and the lowest oxygen."""
    random = np.random.default_rng(seed)
    sites = 15.0 * np.mgrid[-5:6, -5:6, -5:6].reshape(3, -1).T
    sites = sites[np.linalg.norm(sites, axis=1) <= 75]
    cells = np.zeros(len(sites), CELL)
    cells["x"], cells["parts"] = sites, GROWN
    for time in range(0, 1440, PHENOTYPE_STEP):
        oxygen, lowest = oxygen_of(cells)
        cells = after_phenotype(cells, oxygen, time, random)
        for steps in (3, 9, 18):  # daughters move quickly at first
            move(cells, steps)
    return int((cells["state"] == LIVE).sum()), float(np.sqrt(cells["x"].var(axis=0).sum())), lowest
