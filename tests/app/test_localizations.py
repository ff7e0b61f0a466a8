"""Measured points: their tables, their windows and their blinks."""

import math

import h5py
import numpy as np
import pytest

RADII = "spatial.radii=[50, 200, 500]"
RING = math.pi * (4**2 - 1.5**2)  # in square micrometers


def analyze(vivace, *changes, file="points.csv"):
    (vivace.folder / "case.toml").write_text(f'model = "receptors"\ntask = "analyze"\npoints.file = "{file}"')
    summary = vivace.run("case.toml", "--force", "--threads=1", *(f"--set={change}" for change in changes))
    return summary["results"] | {"warnings": summary["warnings"]}


def save(vivace, columns, header="x [nm],y [nm]"):
    np.savetxt(vivace.folder / "points.csv", columns, "%.9g", ",", header=header, comments="")


def in_ring(points):
    radius = np.hypot(*points.T)
    return points[(radius > 1500) & (radius < 4000)]


@pytest.fixture
def ring():
    return in_ring(np.random.default_rng(3).uniform(-4000, 4000, (9000, 2)))


def test_random_points_in_a_cell_with_a_hole_show_no_pattern(vivace, ring):
    save(vivace, ring)
    found = analyze(vivace, RADII)
    assert found["area"] == pytest.approx(RING, rel=0.01)
    assert found["spatial"]["h"] == pytest.approx([0, 0, 0], abs=3)
    boxed = analyze(vivace, RADII, "points.window=[-4000, -4000, 4000, 4000]")
    assert boxed["spatial"]["h"][2] > 50 and "fill only 6" in boxed["warnings"][0]


def test_a_rotation_a_unit_or_the_order_of_rows_changes_nothing(vivace, ring):
    half = ring[ring[:, 0] > 0]
    save(vivace, half)
    usual = analyze(vivace, RADII)
    save(vivace, half[::-1] / 1000 + 7, "X (µm),Y (µm)")
    assert analyze(vivace, RADII)["spatial"]["k"] == pytest.approx(usual["spatial"]["k"], rel=1e-4)
    save(vivace, half @ np.array([[0.8, 0.6], [-0.6, 0.8]]))
    assert analyze(vivace, RADII)["spatial"]["k"] == pytest.approx(usual["spatial"]["k"], rel=0.005)


def test_the_room_between_clusters_is_no_hole(vivace):
    random = np.random.default_rng(4)
    centers = random.uniform(-4000, 4000, (700, 2))
    points = np.repeat(centers, 15, axis=0) + random.normal(0, 40, (700 * 15, 2))
    save(vivace, in_ring(points))
    assert analyze(vivace, RADII)["area"] == pytest.approx(RING, rel=0.04)
    save(vivace, points[np.abs(points).max(axis=1) < 3000])
    assert analyze(vivace, RADII)["area"] == pytest.approx(36, rel=0.01)


@pytest.mark.parametrize(("count", "sigma"), [(60, 200), (60, 350), (200, 200)])
def test_the_room_between_wide_clusters_is_no_hole(vivace, count, sigma):
    random = np.random.default_rng(count + sigma)
    centers = np.repeat(random.uniform(0, 20000, (count, 2)), 200, axis=0)
    save(vivace, (centers + random.normal(0, sigma, centers.shape)) % 20000)
    found = analyze(vivace, RADII)
    thomas = math.sqrt(500**2 + 4e8 / count / math.pi * (1 - math.exp(-((250 / sigma) ** 2)))) - 500
    assert found["area"] == pytest.approx(400, rel=0.1)
    assert found["spatial"]["h"][2] == pytest.approx(thomas, rel=0.15)


@pytest.mark.parametrize("extra", ["bead", "stray", "background"])
def test_what_lies_around_a_cell_changes_nothing(vivace, ring, extra):
    random = np.random.default_rng(8)
    others = {
        "bead": random.normal(-5000, 8, (3000, 2)),
        "stray": [[1e7, 1e7], [-1e6, 0]],
        "background": random.uniform(-5000, 5000, (400, 2)),
    }
    save(vivace, np.vstack([ring, others[extra]]))
    found = analyze(vivace, RADII)
    assert found["area"] == pytest.approx(RING, rel=0.03 if extra == "background" else 0.01)
    assert found["spatial"]["h"] == pytest.approx([0, 0, 0], abs=5)
    assert found["outside_outline"] >= len(others[extra]) / 3


def test_groups_that_could_be_cells_or_clusters_get_both_answers(vivace):
    corners = np.repeat(np.mgrid[0:12000:4000, 0:15000:5000].reshape(2, -1).T, 300, axis=0)
    save(vivace, corners + np.random.default_rng(9).uniform(0, [800, 2400], corners.shape))
    found = analyze(vivace, RADII)
    assert "could be cells or clusters" in (vivace.folder / "out/report.json").read_text()
    boxed = analyze(vivace, RADII, "outline=false")
    assert found["area"] == pytest.approx(9 * 0.8 * 2.4, rel=0.03)
    assert found["spatial"]["other_window"] == {"area": boxed["area"], "h": boxed["spatial"]["h"]}


def test_a_disc_weighs_pairs_by_its_closed_form_however_it_is_given(vivace):
    points = np.random.default_rng(5).uniform(0, 2000, (400, 2))
    save(vivace, points)
    inside = points[np.hypot(*(points - 1000).T) < 1000]
    d = np.hypot(*(inside[:, None] - inside).T)[~np.eye(len(inside), dtype=bool)]
    area = math.pi * 1e6
    weights = area / (2e6 * np.arccos(d / 2000) - d / 2 * np.sqrt(4e6 - d**2))
    k = [area * weights[d <= r].sum() / len(d) for r in (50, 200, 500)]
    assert analyze(vivace, RADII, "points.discs=[[1000, 1000, 1000]]")["spatial"]["k"] == pytest.approx(k, rel=1e-3)
    corners = [[1000 + 1000 * math.cos(a), 1000 + 1000 * math.sin(a)] for a in np.linspace(0, 2 * math.pi, 500)]
    assert analyze(vivace, RADII, f"points.polygons=[{corners}]")["spatial"]["k"] == pytest.approx(k, rel=1e-3)
    y, x = np.mgrid[2.5:2000:5, 2.5:2000:5]
    np.savetxt(vivace.folder / "mask.txt", 255 * (np.hypot(x - 1000, y - 1000) < 1000), "%d", "\t")
    masked = analyze(vivace, RADII, 'points.mask={ file = "mask.txt", pixel_size = 5 }')
    assert masked["spatial"]["k"] == pytest.approx(k, rel=0.01)


@pytest.mark.parametrize("around", ["[]", "b"])
def test_pairs_across_a_periodic_edge_count_once(vivace, around):
    points = np.random.default_rng(7).uniform(0, [1000, 1300], (300, 2))
    rows = (f"{'ab'[i % 2]},{x!r},{y!r}" for i, (x, y) in enumerate(points.tolist()))
    (vivace.folder / "points.csv").write_text("channel,x_nm,y_nm\n" + "\n".join(rows))
    ways = np.abs(points[:, None] - points)
    d = np.hypot(*np.minimum(ways, [1000, 1300] - ways).T)
    d = d[::2, 1::2] if around == "b" else d[~np.eye(300, dtype=bool)]
    found = analyze(vivace, RADII, "boundary=periodic", "points.window=[0, 0, 1000, 1300]", f"spatial.around={around}")
    assert found["spatial"]["k"] == pytest.approx([1.3e6 * (d <= r).mean() for r in (50, 200, 500)], rel=1e-12)


def test_a_process_thinner_than_the_radius_shows_no_pattern(vivace):
    along, across = np.random.default_rng(6).uniform(0, [12000, 400], (4000, 2)).T
    save(vivace, np.column_stack([along - across, along + across]) / math.sqrt(2))
    assert analyze(vivace, RADII)["spatial"]["h"] == pytest.approx([0, 0, 0], abs=5)


def test_blinks_are_linked_only_in_frames_that_are_near(vivace):
    blinks = [(1, 0, 0), (2, 10, 0), (3, 0, 10), (6, 5, 5), (900, 5, 0), (1, 700, 900)]
    save(vivace, blinks, "Frame,x [nm],y [nm]")
    counts = [analyze(vivace, "points.merge=30", f"points.max_gap={gap}")["points"] for gap in (0, 1, 3, 1000)]
    assert counts == [6, 4, 3, 2] and analyze(vivace, "points.merge=30")["points"] == 4


RAPIDSTORM = (
    '# <localizations><field identifier="ImageNumber-0-0" unit="frame" />'
    '<field identifier="Position-0-0" unit="nanometer" /><field identifier="Position-1-0" unit="nanometer" />'
    "</localizations>\n0 100 200\n1 400 900\n"
)


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        (RAPIDSTORM, []),
        ("xpix,ypix,xnm,ynm,locprecnm\n1,2,100,200,Inf\n4,9,400,900,8\n", []),
        ("X [UM];y_um\n0,1;0,2\nNaN;NaN\n0,4;0,9\n", []),
        ("x,y\n1,2\n4,9\n", ["points.pixel_size=100"]),
        ("east,north [nm]\n0.1,200\n0.4,900\n", ["points.x=east", "points.y=north", "points.unit=um"]),
    ],
)
def test_a_table_may_have_other_names_and_units(vivace, text, changes):
    (vivace.folder / "points.csv").write_text(text)
    found = analyze(vivace, *changes)
    assert found["points"] == 2 and found["window"] == pytest.approx([300, 700])


@pytest.mark.parametrize(
    ("text", "cause"),
    [(RAPIDSTORM.replace("</loc", "<localizations /></loc"), "tracks"), ("MATLAB 7.3 MAT-file", "as CSV")],
)
def test_other_files_of_the_same_programs_are_named(vivace, text, cause):
    (vivace.folder / "points.txt").write_text(text)
    (vivace.folder / "case.toml").write_text('model = "receptors"\ntask = "analyze"\npoints.file = "points.txt"')
    assert cause in vivace("check", "case.toml", status=2).err


def test_picassos_table_is_in_pixels(vivace):
    with h5py.File(vivace.folder / "locs.hdf5", "w") as file:
        file["locs"] = np.array(
            [(0, 1, 2, 0.5), (1, 4, 9, 0.5)], [("frame", "u4"), *((n, "f4") for n in ("x", "y", "lpx"))]
        )
    found = analyze(vivace, "points.pixel_size=100", file="locs.hdf5")
    assert (found["window"], found["median_precision"]) == ([300, 700], 50)
    assert "Give pixel_size" in vivace("check", "case.toml", status=2).err


def test_egfr_in_its_three_discs(vivace, shared):
    file = shared / "data/receptors/localizations/picasso_egfr_mols.hdf5"
    usual = "points.pixel_size=130", "spatial.radii=[30, 100, 500]"
    discs = "points.discs=[[23400, 30089, 3250], [36787, 36745, 3250], [39434, 22646, 3250]]"
    given, found = analyze(vivace, *usual, discs, file=file), analyze(vivace, *usual, file=file)
    assert given["density"] == pytest.approx(42.49, abs=0.05)
    assert given["spatial"]["h"] == pytest.approx([15.6, 15.5, 15.7], abs=0.2)
    assert found["density"] == pytest.approx(42.49, rel=0.02)
    assert found["spatial"]["h"] == pytest.approx([15.6, 15.5, 15.7], abs=3)
