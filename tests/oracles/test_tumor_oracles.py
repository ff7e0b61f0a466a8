"""Makes again the numbers that the tumor's C++ tests are held to."""

import csv
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from oracles.tumor_grid import conjugate_gradients, high, low, padded, part, rise
from oracles.tumor_mixture import CASES, Case, Tumor

RUNS = Path(__file__).parents[1] / "data/tumor/reference_runs.csv"


@pytest.mark.slow
@pytest.mark.parametrize(("name", "last_day"), [("R1_immune", 1), ("R2", 1), ("R1_drug", 10), ("R1_radio", 10)])
def test_the_reference_runs_of_the_cube(name, last_day):
    tumor = Tumor(CASES[name])
    for case, day, steps, *values in csv.reader(RUNS.read_text().splitlines()):
        if case == name and float(day) <= last_day:
            tumor.advance(float(day))
            assert tumor.row() == approx([float(value) for value in values], rel=2e-3, abs=2e-4)
            assert tumor.steps == approx(int(steps), abs=1)


@pytest.mark.slow
@pytest.mark.parametrize(("stirring", "viable"), [(10, 0.4175), (0, 0.1263)])
def test_a_disc_in_medium(stirring, viable):
    tumor = Tumor(Case(grid=(2, 24, 0.04), radius=0.2, mitosis=1, lysis=1.7, uptake=89000, stirring=stirring))
    tumor.advance(18)
    assert tumor.grid.integral(tumor.V) == approx(viable, abs=0.002)


@pytest.mark.parametrize(("cells", "energy"), [(32, 1.19323e-3), (64, 1.20355e-3), (128, 1.20600e-3)])
def test_the_least_energy_of_a_flat_edge_on_a_grid(cells, energy):
    h = 1.28 / cells
    tumor = np.repeat([0.8, 0], cells // 2)
    for _ in range(3000):  # steepest descent, which keeps the edge in the middle by symmetry
        tumor -= 0.1 * (0.5 * tumor * (0.8 - tumor) * (0.8 - 2 * tumor) - (0.02 / h) ** 2 * np.diff(rise(tumor, 0)))
    found = h * (0.25 * np.sum((tumor * (0.8 - tumor)) ** 2) + 0.5 * np.sum((0.02 * np.diff(tumor) / h) ** 2))
    assert found == approx(energy, rel=1e-5)


@pytest.mark.parametrize(("cells", "strain"), [(16, -0.07520), pytest.param(32, -0.07669, marks=pytest.mark.slow)])
def test_eshelbys_inclusion_on_a_staggered_grid(cells, strain):
    inside = np.linalg.norm(np.indices([4 * cells] * 3) + 0.5, axis=0) < 1.2 * cells
    share = inside.reshape([cells, 4] * 3).mean(axis=(1, 3, 5))
    modulus = 1 + 2 * share  # both of Lame's

    def stretches(u):  # u[a] lies on each voxel's low face, and is zero on the walls
        return [np.diff(u[a], axis=a, append=0) for a in range(3)]

    def force(u, eigenstrain):
        normal = [stretch - eigenstrain for stretch in stretches(u)]
        total = np.array([np.diff(modulus * (2 * normal[a] + sum(normal)), axis=a, prepend=0) for a in range(3)])
        for a, b in (0, 1), (0, 2), (1, 2):
            on_edges = sum(first(second(modulus, a), b) for first in (low, high) for second in (low, high)) / 4
            shear = on_edges * (high(np.diff(u[a], axis=b), a) + high(np.diff(u[b], axis=a), b))
            high(total[a], a)[...] += np.diff(padded(shear, b, 0), axis=b)
            high(total[b], b)[...] += np.diff(padded(shear, a, 0), axis=a)
        for a in range(3):
            part(total[a], a, 0, 1)[...] = 0
        return total

    rest = np.zeros((3, *share.shape))
    u = conjugate_gradients(lambda u: -force(u, 0), force(rest, -0.1 * share), rest)
    assert sum(stretches(u))[0, 0, 0] / 3 == approx(strain, rel=1e-3)


@pytest.mark.parametrize(
    ("cells", "error"), [(16, 3.191e-3), (32, 8.019e-4), pytest.param(64, 2.005e-4, marks=pytest.mark.slow)]
)
def test_the_error_of_the_manufactured_solution(cells, error):
    points = (np.indices([cells] * 3) + 0.5) / cells
    exact, conductivity = np.prod(np.sin(np.pi * points), axis=0), 1 + points.sum(axis=0)
    source = exact * (3 * np.pi**2 * conductivity - np.sum(np.pi / np.tan(np.pi * points), axis=0))
    faces = [np.concatenate([part(conductivity, a, 0, 1) - 1 / cells, conductivity], a) + 0.5 / cells for a in range(3)]

    def apply(u):
        return -(cells**2) * sum(np.diff(faces[a] * np.diff(padded(u, a, -1), axis=a), axis=a) for a in range(3))

    assert abs(conjugate_gradients(apply, source, 0 * exact) - exact).max() == approx(error, rel=1e-3)
