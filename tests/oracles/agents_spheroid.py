"""A day of the spheroid in tests/models/agents/test_tissue.hpp, from the equations in docs/agents.md.

It works in double precision, and solves for the steady oxygen by conjugate gradients.
Lengths are in um, and times in minutes.
"""

import numpy as np
from numpy.typing import NDArray

from oracles.agents_pairs import pairs_within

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


def laplacian(values: Array) -> Array:
    """Over the free voxels, with zeros around them."""
    padded = np.zeros([FREE_VOXELS + 2] * 3)
    padded[1:-1, 1:-1, 1:-1] = values.reshape([FREE_VOXELS] * 3)
    inner = slice(1, -1)
    around = sum(
        padded[side, inner, inner] + padded[inner, side, inner] + padded[inner, inner, side]
        for side in (slice(None, -2), slice(2, None))
    )
    return (np.ravel(around) - 6 * values) / VOXEL**2


def oxygen_of(cells: Cells) -> tuple[Array, float]:
    """The level at each cell, and the lowest anywhere. The unknown is the shortfall from the bath's level."""
    voxel = np.ravel_multi_index(((cells["x"] + HALF_SIDE) // VOXEL - 1).astype(int).T, [FREE_VOXELS] * 3)
    uptake = np.where(cells["state"] == LIVE, UPTAKE, UPTAKE / 10) * cells["parts"].sum(axis=1) / VOXEL**3
    loss = DECAY + np.bincount(voxel, uptake, FREE_VOXELS**3)
    shortfall, residual = np.zeros_like(loss), BATH * loss
    direction = residual
    while abs(residual).max() > 1e-3:
        image = loss * direction - DIFFUSION * laplacian(direction)
        length = residual @ residual / (direction @ image)
        shortfall += length * direction
        residual, before = residual - length * image, residual
        direction = residual + residual @ residual / (before @ before) * direction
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


def move(cells: Cells) -> None:
    """For one phenotype step. Cells that begin over 3 um beyond each other's adhesion are taken not to meet in it."""
    radius, count = radii(cells), len(cells)
    i, j = pairs_within(2.5 * radius.max() + 3, cells["x"], cells["x"], 2 * HALF_SIDE)
    i, j = i[i < j], j[i < j]
    near = np.linalg.norm(cells["x"][i] - cells["x"][j], axis=1) < 1.25 * (radius[i] + radius[j]) + 3
    i, j = i[near], j[near]
    touching = radius[i] + radius[j]
    x, before = cells["x"].T.copy(), cells["velocity"].T
    for _ in range(round(PHENOTYPE_STEP / MECHANICS_STEP)):
        apart = x.take(i, axis=1) - x.take(j, axis=1)
        distance = np.sqrt((apart**2).sum(axis=0))
        overlap = np.maximum(1 - distance / touching, 0) ** 2
        push = 10 * overlap - 0.4 * np.maximum(1 - distance / (1.25 * touching), 0) ** 2
        terms = apart * (push / distance)
        velocity = np.array([np.bincount(i, term, count) - np.bincount(j, term, count) for term in terms])
        x += MECHANICS_STEP * (1.5 * velocity - 0.5 * before)
        before = velocity
    cells["x"], cells["velocity"] = x.T, before.T
    cells["pressure"] = (np.bincount(i, overlap, count) + np.bincount(j, overlap, count)) / 0.027288820670331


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
        move(cells)
    return int((cells["state"] == LIVE).sum()), float(np.sqrt(cells["x"].var(axis=0).sum())), lowest
