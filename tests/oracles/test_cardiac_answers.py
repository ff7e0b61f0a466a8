"""Makes again the numbers that tests/models/cardiac holds Vivace to. No test here runs Vivace."""

import copy
import itertools

import numpy as np
import pytest
from pytest import approx

from app.cardiac_meshes import lattice
from oracles import tp06
from oracles.monodomain import Tissue, finite_elements, finite_volumes, shape_gradients, tensors

ALONG, ACROSS = 0.0952984, 0.0125758
OBLIQUE = tensors(np.array([1, 2, 3]), 1, 1 / 7.6)


def box(lengths, spacing):
    return lattice([np.linspace(0, length, round(length / spacing) + 1) for length in lengths])


def read_opencarp(stem):
    """Points in mm, elements and tags."""
    elements = np.loadtxt(stem.with_suffix(".elem"), str, skiprows=1)[:, 1:].astype(int)
    return np.loadtxt(stem.with_suffix(".pts"), skiprows=1) / 1000, elements[:, :-1], elements[:, -1]


def gmsh_section(file, name):
    return [line.split() for line in file.read_text().split(f"${name}\n")[1].split("$End")[0].splitlines()[1:]]


def read_gmsh_41(file):
    def blocks(name, lines_an_item):
        lines = iter(gmsh_section(file, name))
        return [list(itertools.islice(lines, lines_an_item * int(head[3]))) for head in lines]

    nodes = {tag[0]: at for rows in blocks("Nodes", 2) for tag, at in zip(rows, rows[len(rows) // 2 :], strict=False)}
    number = {tag: i for i, tag in enumerate(nodes)}
    elements = [[number[tag] for tag in row[1:]] for rows in blocks("Elements", 1) for row in rows if len(row) == 5]
    return np.array(list(nodes.values()), float), np.array(elements)


def scales(in_border_zone):
    return [np.where(in_border_zone, factor, 1) for factor in tp06.BORDER_ZONE]


def paced_at_one_end(operator, end, **options):
    return Tissue(operator, **options).run(2, 35.714 * (operator.positions[:, 0] <= 1.5 + 1e-9)).run(end)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "dt", "peak_error", "apd90_error"),
    [
        ("fe", 0.002, 0.21, -0.02),
        ("rl", 0.02, 2.11, -0.13),
        ("lrl", 0.02, 1.26, -0.10),
        ("grl1", 0.02, 1.46, -0.03),
        ("rl", 0.1, 13.3, -1.03),
        ("lrl", 0.1, 9.35, -0.80),
        ("grl1", 0.1, 8.47, -0.31),
    ],
)
def test_each_methods_error(method, dt, peak_error, apd90_error):
    state = tp06.GATES | tp06.OTHERS
    v = [state["v"]]
    for step in range(round(305 / dt)):
        state = tp06.step(state, 52 * (round(10 / dt) <= step < round(11 / dt)), dt, method=method, lib=tp06.SCALARS)
        v.append(state["v"])
    v = np.array(v)
    ended = 0.1 * v.max() + 0.9 * v[0]
    up, down = np.argmax(v >= 0) - 1, np.flatnonzero(v > ended)[-1]
    steps = down + (ended - v[down]) / (v[down + 1] - v[down]) - up + v[up] / (v[up + 1] - v[up])
    assert v.max() == approx(37.377 + peak_error, abs=0.05)
    assert steps * dt == approx(291.461 + apd90_error, abs=0.02)


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [(finite_volumes, [-51614.11, -301.4512, -1.349104]), (finite_elements, [-3219.008, -53.02981, -1.297644])],
)
def test_the_spectrum(scheme, expected):
    operator = scheme(*box([1, 1, 1], 0.25), OBLIQUE)
    eigenvalues = np.sort(np.linalg.eigvals(operator.dense() / operator.mass[:, None]).real)
    assert [eigenvalues.sum(), eigenvalues[0], eigenvalues[-2]] == approx(expected, rel=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scheme", "errors"),
    [(finite_volumes, [1.114e-2, 2.490e-3, 5.971e-4]), (finite_elements, [3.998e-2, 8.964e-3, 2.147e-3])],
)
def test_the_manufactured_solutions_errors(scheme, errors):
    for cubes, expected in zip([5, 10, 20], errors, strict=True):
        operator = scheme(*box([1, 1, 1], 1 / cubes), OBLIQUE)
        angle = 2 * np.pi * operator.positions.T
        factors = np.array([(1 - np.cos(angle)) / 2, np.pi * np.sin(angle), 2 * np.pi**2 * np.cos(angle)])
        exact = factors[0].prod(0)
        b = exact.copy()
        for i, j in itertools.product(range(3), repeat=2):
            b -= 0.05 * OBLIQUE[0, i, j] * factors[np.bincount([i, j], minlength=3), range(3)].prod(0)
        diagonal = 1 - 0.05 * operator.values[operator.rows == operator.columns] / operator.mass
        u, change = exact.copy(), 0
        for _ in range(400):  # Jacobi's iteration, with momentum
            change = 0.9 * change + (b - u + 0.05 * operator.rate(u)) / diagonal
            u += change
        assert np.sqrt(operator.mass @ (u - exact) ** 2) == approx(expected, rel=1e-3)


@pytest.mark.parametrize(("scheme", "expected"), [(finite_volumes, -0.36152), (finite_elements, -0.36848)])
def test_the_far_potential_of_a_linear_voltage(scheme, expected):
    operator = scheme(*box([8, 1.5, 1.5], 0.25), np.eye(3))
    currents = operator.mass * operator.rate(operator.positions[:, 0])
    assert np.sum(currents / np.linalg.norm(operator.positions - [12, 0.75, 0.75], axis=1)) == approx(expected, 1e-4)


@pytest.mark.slow
def test_the_cable():
    crossings = paced_at_one_end(finite_elements(*box([20], 0.25), ALONG * np.eye(3)), 315).crossings
    assert [crossings[32][0], crossings[64][0]] == approx([13.621, 28.496], abs=1e-3)
    assert crossings[48][1] - crossings[48][0] == approx(290.51, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(("spacing", "velocity"), [(0.5, 0.050), (0.25, 0.125), (0.1, 0.192), (0.05, 0.214)])
def test_the_cables_velocity_across_the_fibers(spacing, velocity):
    times = paced_at_one_end(finite_elements(*box([20], spacing), ACROSS * np.eye(3)), 16.5 / velocity).activation()
    assert 8 / (times[round(16 / spacing)] - times[round(8 / spacing)]) == approx(velocity, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scheme", "substeps", "velocities"),
    [(finite_volumes, 3, [0.5745, 0.2345]), (finite_elements, 1, [0.5286, 0.2017])],
)
def test_the_unstructured_bar(shared, scheme, substeps, velocities):
    mesh = read_gmsh_41(shared / "data/cardiac/meshes/bar_8x1.5x1.5_h0.25.msh")
    for fiber, end, velocity in zip(np.eye(3)[:2], [13, 32], velocities, strict=True):
        operator = scheme(*mesh, tensors(fiber, ALONG, ACROSS))
        times = paced_at_one_end(operator, end, substeps=substeps).activation()
        x = operator.positions[:, 0]
        middle = (x > 3) & (x < 6.5)
        slope = np.polyfit(x[middle], times[middle], 1, w=np.sqrt(operator.mass[middle]))[0]
        assert 1 / slope == approx(velocity, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scheme", "substeps", "expected"),
    [(finite_volumes, 2, [7620, 21.44, 12.49]), (finite_elements, None, [2158, 25.49, 14.44])],
)
def test_the_scarred_ventricle(shared, scheme, substeps, expected):
    folder = shared / "data/cardiac/carp"
    points, elements, tags = read_opencarp(folder / "lv")
    fibers = np.loadtxt(folder / "lv.lon", skiprows=1)[tags != 3, :3]
    nodes, renumbered = np.unique(elements[tags != 3], return_inverse=True)
    elements, tags = renumbered.reshape(-1, 4), tags[tags != 3]
    operator = scheme(points[nodes], elements, tensors(fibers, 1 / tags, 0.5 / tags))
    paced, border = np.isin(nodes, np.loadtxt(folder / "lv_apex.vtx", skiprows=2)), tags == 2
    if scheme is finite_volumes:
        paced = paced[elements].all(1)
    else:
        sizes = shape_gradients(points[nodes], elements)[1]
        border = np.bincount(elements.ravel(), np.repeat(sizes * border, 4)) / 4 > 0.4999998 * operator.mass
    times = Tissue(operator, scales(border), substeps).run(2, 50 * paced).run(27).activation()
    assert [len(times), times.max(), np.average(times, weights=operator.mass)] == approx(expected, rel=1e-3)


@pytest.mark.slow
def test_the_fibers_by_rule(shared):
    file = shared / "data/cardiac/meshes/lv_v22_ascii.msh"
    nodes = np.array(gmsh_section(file, "Nodes"), float)
    points, rows = nodes[:, 1:], gmsh_section(file, "Elements")

    def corners(kind, tag=None):
        return np.searchsorted(nodes[:, 0], [[*map(int, r[5:])] for r in rows if r[1] == kind and tag in (None, r[3])])

    elements = corners("4")
    matrix = finite_elements(points, elements, np.eye(3)).dense()
    gradients, sizes = shape_gradients(points, elements)

    def coordinate(zeros, ones):
        """In each element: the solution of Laplace's equation, and its gradient as the nodes average it."""
        fixed = np.isin(np.arange(len(points)), np.append(zeros, ones))
        field = np.linalg.solve(
            np.where(fixed[:, None], np.eye(len(points)), matrix), np.isin(range(len(points)), ones)
        )
        sums = np.zeros((len(points), 4))
        own = np.column_stack([(field[elements][:, None] @ gradients)[:, 0], np.ones(len(sizes))])
        np.add.at(sums, elements, (sizes[:, None] * own)[:, None])
        return field[elements].mean(1), (sums[:, :3] / sums[:, 3:])[elements].mean(1)

    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    base = corners("2", "10")
    depth, outward = coordinate(corners("2", "30"), corners("2", "40"))
    upward = coordinate(np.linalg.norm(points - points[base].mean((0, 1)), axis=1).argmax(), base)[1]
    around = unit(np.cross(upward, outward))
    helix = np.radians(60 - 120 * depth)[:, None]
    fibers = np.cos(helix) * around + np.sin(helix) * np.cross(unit(outward), around)
    assert np.average([depth, np.abs(fibers[:, 2])], 1, sizes) == approx([0.5702, 0.4640], abs=1e-4)


@pytest.mark.slow
def test_the_ring(shared):
    points, elements, _ = read_opencarp(shared / "data/cardiac/carp/ring")
    node = np.arange(len(points))
    pulse = 100 * ((node >= 88) & (node <= 96))
    trunk = Tissue(finite_elements(points, elements, 0.04 * np.eye(3)), scales(node <= 80), level=-20)
    trunk.run(2, pulse).run(600).run(602, pulse)
    passes = {}
    for interval in range(310, 360, 10):
        start = 600 + interval
        branch = copy.deepcopy(trunk.run(start)).run(start + 2, pulse)
        for time in range(50, 1150, 50):
            if not branch.run(start + time).excited.any():
                break
        passes[interval] = [time - start for time in branch.crossings[288][4::2]]  # on the far side, after S2
    assert [min(len(times), 2) for times in passes.values()] == [0, 2, 2, 2, 1]
    assert passes[330] == approx([210.1, 642.3, 1095.2], abs=0.2)
