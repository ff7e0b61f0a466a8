"""What the server shows of a result is where it belongs, and small."""

import h5py
import numpy as np
import pytest


def height(points):
    return np.asarray(points) @ [1, 10, 100]


def values_of(answer):
    return np.array(answer["figure"]["layers"][0]["frames"][0]["values"], float)


@pytest.mark.parametrize("scheme", ["fem", "fv"])
def test_a_meshs_surface_and_slices(bench, scheme):
    case = f'model = "cardiac"\nmesh = {{ box = [4, 3, 2], spacing = 0.5 }}\nnumerics.scheme = "{scheme}"\n'
    run = bench.start(case + "time.end = 1\noutput.every = 1")
    assert bench.ended(run)["status"] == "finished"
    path = f"{run}/fields.vtkhdf"
    with h5py.File(bench.folder / path, "r+") as file:
        places = file["VTKHDF/Points"][:]
        if scheme == "fv":
            places = places[file["VTKHDF/Connectivity"][:].reshape(-1, 4)].mean(axis=1)
        file[f"VTKHDF/{'Point' if scheme == 'fem' else 'Cell'}Data/voltage"][len(places) :] = height(places)
    error = 0.1 if scheme == "fem" else 0.375 * 111 + 0.1  # from a tetrahedron's center to its corners

    whole = bench.call("view", path=path, field="voltage", step=1)
    points = np.reshape(whole["figure"]["points"], (-1, 3))
    a, b, c = points[np.reshape(whole["figure"]["triangles"], (-1, 3))].transpose(1, 0, 2)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(52)
    assert np.sum(a * np.cross(b, c)) / 6 == pytest.approx(24)  # so all face outward
    assert values_of(whole) == pytest.approx(height(points), abs=error)

    cut = bench.call("view", path=path, field="voltage", step=1, axis=1, at=1.2)
    x, z = np.meshgrid(cut["figure"]["xs"], cut["figure"]["ys"])
    assert values_of(cut) == pytest.approx((x + 12 + 100 * z).ravel(), abs=error)
    bench.call("view", 400, path=path, field="voltage", step=2)


def test_a_large_surface_is_thinned(bench):
    mesh = bench.call("mesh", path="case.toml", text="mesh = { box = [60, 60], spacing = 0.15 }")
    assert mesh["regions"] == [[1, 320_000]]
    points = np.reshape(mesh["scene"]["points"], (-1, 3))
    a, b, c = points[np.reshape(mesh["scene"]["triangles"], (-1, 3))].transpose(1, 0, 2)
    assert len(a) < 100_000
    assert np.abs(np.cross(b - a, c - a)).sum() / 2 == pytest.approx(3600, rel=0.03)


def test_a_large_image_is_thinned(bench):
    z, y, x = np.mgrid[:4, :40, :600] + 0.5
    with h5py.File(bench.folder / "a.vtkhdf", "w") as file:
        file["VTKHDF/CellData/f"] = x + 10 * y + 100 * z
        file["VTKHDF"].attrs.update(WholeExtent=[0, 600, 0, 40, 0, 4], Origin=[0.0] * 3, Spacing=[1.0] * 3)
    whole = bench.call("view", path="a.vtkhdf", field="f", step=0)
    assert len(values_of(whole)) <= 32 * 32 * 4
    assert values_of(whole) == pytest.approx(height(np.reshape(whole["figure"]["points"], (-1, 3))), abs=0.6)
    cut = bench.call("view", path="a.vtkhdf", field="f", step=0, axis=2, at=2.2)
    x, y = np.meshgrid(cut["figure"]["xs"], cut["figure"]["ys"])
    assert x.shape == (40, 200)
    assert values_of(cut) == pytest.approx((x + 10 * y + 250).ravel(), abs=0.6)
