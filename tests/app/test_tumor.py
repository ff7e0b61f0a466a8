"""The tumor model, as people use it."""

import gzip
import json
from pathlib import Path

import nibabel
import numpy as np
import pytest
import pyvista

EXAMPLES = Path(__file__).parents[2] / "examples/tumor"
THERAPY = EXAMPLES / "therapy/case.toml"
ADAPTIVE = EXAMPLES / "adaptive/case.toml"
SCAN = EXAMPLES / "segmentation/case.toml"
MASK = EXAMPLES / "segmentation/mask.nii.gz"


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def centroid(image):
    weights = image.get_fdata()
    index = [np.average(axis, weights=weights) for axis in np.indices(weights.shape)]
    return nibabel.affines.apply_affine(image.affine, index)


@pytest.mark.parametrize("name", ["adaptive", "cube", "segmentation", "spheroid", "therapy"])
def test_an_example_runs_from_a_fresh_copy(vivace, name):
    vivace("new", f"tumor/{name}", "copy")
    results = vivace.run("copy/case.toml", *settings("time.end=0.2"))["results"]
    assert results["viable"] > 0
    assert results["ledger_error"] < 1e-3
    assert pyvista.read(vivace.folder / "out/fields.vtkhdf")["viable"].max() > 0.7
    assert vivace.run("out/case.toml", out="again")["results"] == results


def test_a_run_resumed_at_a_dose_on_other_ranks_gives_it_once(vivace):
    vivace.require_mpi()
    early = settings("radiation.fractions=[{time=0.25,dose=2}]", "output.fields=[]")
    whole = vivace.run(THERAPY, *early, *settings("time.end=0.5"), out="whole")
    vivace.run(THERAPY, *early, *settings("time.end=0.25"))
    resumed = vivace.run(THERAPY, *early, *settings("time.end=0.5"), "--resume", "--threads", 1, ranks=3)
    assert resumed["state_hash"] == whole["state_hash"]


def test_blocks_resumed_on_other_ranks_give_the_same_bits_and_frames(vivace):
    vivace.require_mpi()
    case = [THERAPY, *settings("grid.cells=[128,128]", "refinement.levels=3", "output.every=0.5")]
    whole = vivace.run(*case, *settings("time.end=1"), out="whole")
    vivace.run(*case, *settings("time.end=0.5"))
    resumed = vivace.run(*case, *settings("time.end=1"), "--resume", "--threads", 1, ranks=3)
    assert resumed["state_hash"] == whole["state_hash"]
    assert (vivace.folder / "out/fields.vtkhdf").read_bytes() == (vivace.folder / "whole/fields.vtkhdf").read_bytes()


def test_a_window_on_blocks_is_written_where_it_lies(vivace):
    small = settings("time.end=0.01", "output.nifti=true", "refinement.frame_voxels=300000")
    results = vivace.run(ADAPTIVE, *small)["results"]
    frame = pyvista.read(vivace.folder / "out/fields.vtkhdf")
    assert frame.bounds == pytest.approx([7.68, 12.8] * 3)
    assert frame.spacing == pytest.approx([0.08] * 3)
    viable = nibabel.load(vivace.folder / "out/viable.nii.gz")
    assert centroid(viable) == pytest.approx([10.24] * 3, abs=1e-3)
    assert viable.get_fdata().sum() * 0.08**3 == pytest.approx(results["viable"], rel=1e-4)


def test_a_new_case_starts_from_an_earlier_tumor(vivace):
    first = vivace.run(THERAPY, *settings("time.end=0.5"), out="first")["results"]
    start = f'start_from="{vivace.folder / "first"}"'
    vivace.run(THERAPY, *settings("time.end=0.1", "accuracy=reference", start))
    series = np.genfromtxt(vivace.folder / "out/series.csv", delimiter=",", names=True)
    assert series["dead"][0] == pytest.approx(first["dead"])
    other = settings(start, "grid.cells=[32,32]")
    assert "another grid" in vivace("run", THERAPY, "--out", "bad", *other, status=2).err


@pytest.mark.parametrize("scan", ["CT", "MR_T1"])
def test_a_sarcoma_runs_and_its_output_overlays_the_scan(vivace, shared, scan):
    file = shared / f"data/tumor/sarcoma_STS_002_{scan}_mask.nii.gz"
    start = f'initial=[{{image="{file}",labels=[1],vessels=0.3}}]'
    coarse = ["grid.spacing=2", "grid.cells=[48,48,48]", "interface.tumor_width=1", "interface.matrix_width=1"]
    vivace.run(SCAN, *settings(start, "time.end=1", *coarse))
    series = np.genfromtxt(vivace.folder / "out/series.csv", delimiter=",", names=True)
    assert series["viable"][0] / 0.8 == pytest.approx(53295, rel=1e-4)

    mask = nibabel.load(file)
    viable = nibabel.load(vivace.folder / "out/viable.nii.gz")
    assert np.allclose(viable.get_qform(), viable.get_sform(), atol=1e-4)
    assert np.linalg.norm(centroid(viable) - centroid(mask)) < 0.5
    grown = nibabel.load(vivace.folder / "out/segmentation.nii.gz")
    assert np.allclose(grown.affine, mask.affine, atol=1e-4)
    assert dice(mask, grown) > 0.93


def ellipsoid(file, radii, steps, margin=6):
    """Saves a mask around the world's origin, on a lattice whose steps are the columns of `steps`."""
    inverse = np.linalg.inv(steps)
    half = np.ceil(np.linalg.norm(inverse * radii, axis=1)).astype(int) + margin
    affine = nibabel.affines.from_matvec(np.array(steps, float), -(steps @ (half - 0.5)))
    points = nibabel.affines.apply_affine(affine, np.moveaxis(np.indices(2 * half), 0, -1))
    image = nibabel.Nifti1Image((np.linalg.norm(points / radii, axis=-1) < 1).astype(np.uint8), affine)
    nibabel.save(image, file)
    return image


def dice(first, second):
    first, second = first.get_fdata() > 0, second.get_fdata() > 0
    return 2 * (first & second).sum() / (first.sum() + second.sum())


MASKED = """model = "tumor"
grid.spacing = 1.5
time = { end = 0.001, step = 1 }
initial = { image = "mask.nii", labels = [1], vessels = 1 }
"""
UPRIGHT = np.diag([1, 1, 2.0])
TURNED = np.array([[0, -1.2, 0], [0.6, 0, 1.6], [0.8, 0, -1.2]])
SHEARED = np.array([[1, 0.3, -0.5], [0, -1, 0.9], [0, 0, 1.5]])


@pytest.mark.parametrize("steps", [UPRIGHT, TURNED, SHEARED], ids=["upright", "turned", "sheared"])
@pytest.mark.parametrize("margin", [0, 6])
def test_a_mask_comes_back_as_it_was_however_it_was_scanned(vivace, tmp_path, steps, margin):
    mask = ellipsoid(tmp_path / "mask.nii", [13, 9, 11], steps, margin)
    (tmp_path / "case.toml").write_text(MASKED)
    summary = vivace.run("case.toml")
    assert summary["results"]["volume"] == pytest.approx(mask.get_fdata().sum() * abs(np.linalg.det(steps)), rel=1e-3)
    assert dice(mask, nibabel.load(tmp_path / "out/segmentation.nii.gz")) > 0.98
    assert np.linalg.norm(centroid(nibabel.load(tmp_path / "out/viable.nii.gz"))) < 0.05
    assert ["qualitative" in warning for warning in summary["warnings"]] == [True]


def test_a_header_with_two_spacings_is_warned_of(vivace, tmp_path):
    mask = ellipsoid(tmp_path / "mask.nii", [9, 9, 9], UPRIGHT)
    header = mask.header.copy()
    header.set_zooms([1, 1, 2.5])
    nibabel.save(nibabel.Nifti1Image(mask.dataobj, None, header), tmp_path / "mask.nii")
    (tmp_path / "case.toml").write_text(MASKED)
    assert "(1, 1, 2) mm by its sform, but (1, 1, 2.5) mm by its pixdim" in vivace("check", "case.toml").err


def test_growth_beyond_a_cropped_scan_counts(vivace, tmp_path):
    ellipsoid(tmp_path / "mask.nii", [9, 9, 9], UPRIGHT, margin=0)
    (tmp_path / "case.toml").write_text(MASKED + "growth.mitosis = 0.2\nblood.crushing = 0")
    assert "beyond the scan's box" in str(vivace.run("case.toml", *settings("time.end=8"))["warnings"])

    (tmp_path / "study.toml").write_text(
        """case = "case.toml"
        fit.growth.mitosis = [0.2, 0.2001]
        search = { particles = 2, iterations = 0, polish = 0 }
        scan = { image = "later.nii", labels = [1], time = 8 }"""
    )
    found = []
    for margin in 0, 12:
        ellipsoid(tmp_path / "later.nii", [14, 8, 8], SHEARED, margin)
        vivace("calibrate", "study.toml", "--out", f"fit{margin}")
        found.append(json.loads((tmp_path / f"fit{margin}/summary.json").read_text())["results"]["data"][0]["dice"])
    assert found[0] == pytest.approx(found[1], abs=1e-3) and 0.4 < found[0] < 0.9


@pytest.mark.parametrize(("case", "qualitative"), [(SCAN, True), (THERAPY, False)])
def test_the_answer_says_whether_it_is_only_qualitative(vivace, case, qualitative):
    assert ("qualitative" in vivace("run", case, "--out", "out", *settings("time.end=0.01")).out) == qualitative


@pytest.mark.parametrize(
    ("changes", "warned"),
    [
        ([], []),
        (["time.end=10"], ["a blockade on day 11"]),
        (["time.end=5", "immune.blockade=[]"], ["the drug cytotoxic on day 5", "radiation on day 7 or later"]),
        (["growth.law=greenspan"], ["kill nothing"]),
        (["grid.spacing=0.1"], []),
        (["grid.spacing=0.01", "grid.cells=[200,200]", "interface.tumor_width=0.005"], []),
    ],
)
def test_idle_therapy_is_warned_of_and_the_defaults_follow_the_grid(vivace, changes, warned):
    said = [line for line in vivace("check", THERAPY, *settings(*changes)).err.splitlines() if "warning" in line]
    assert len(said) == len(warned) and all(words in line for words, line in zip(warned, said, strict=True))


def test_a_tumor_smaller_than_its_edge_is_warned_of(vivace):
    small = settings("initial[0].ball.radius=0.08", "time.end=0.05")
    assert "smaller than its edge" in str(vivace.run(EXAMPLES / "spheroid/case.toml", *small)["warnings"])


def test_a_table_of_cells_may_have_other_units_and_any_order(vivace, tmp_path):
    points = 15.0 * (np.indices([14] * 3).reshape(3, -1).T - 6.5)
    cells = np.array([[*point, 3000] for point in points if np.linalg.norm(point) < 100])
    np.savetxt(tmp_path / "plain.csv", cells, delimiter=",", header="x,y,z,volume", comments="")
    other = cells[::-1] * [1e-3, 1e-3, 1, 1e-3]
    np.savetxt(tmp_path / "other.csv", other, delimiter=";", header="X (mm);y_mm;z [um];Volume (pL)", comments="")
    (tmp_path / "case.toml").write_text("model = 'tumor'\nmedium = true\ntime.end = 0.01\ngrid.cells = [20, 20, 20]")
    plain, other = (
        vivace.run("case.toml", *settings(f"initial={{cells='{name}.csv'}}"), out=name)["results"]
        for name in ("plain", "other")
    )
    assert plain["viable"] == pytest.approx(len(cells) * 3000e-9, rel=0.01)
    assert other["oxygen_min"] == pytest.approx(plain["oxygen_min"], rel=1e-4)
    assert other["viable"] == pytest.approx(plain["viable"], rel=1e-4)


def test_a_dose_map_kills_only_where_it_lies(vivace):
    mask = nibabel.load(MASK)
    dose = np.zeros(mask.shape, np.float32)
    dose[:30] = 50
    nibabel.save(nibabel.Nifti1Image(dose, mask.affine), vivace.folder / "dose.nii")
    fractions = f'radiation.fractions=[{{time=0,map="{vivace.folder / "dose.nii"}"}}]'
    vivace.run(SCAN, *settings("time.end=0.01", fractions))
    grown = nibabel.load(vivace.folder / "out/segmentation.nii.gz").get_fdata()
    assert (grown[:28] == 2).any() and not (grown[:28] == 1).any()
    assert (grown[33:] == mask.get_fdata()[33:]).mean() > 0.98


@pytest.mark.parametrize(
    ("case", "setting", "cause"),
    [
        (THERAPY, "grid.high=mirror", "singular"),
        (THERAPY, "blood.initial=0", "medium = true"),
        (THERAPY, "initial[0].box.half=[9,9]", "leaves no blood vessels"),
        (THERAPY, "initial[0].box.center=[9,9]", "outside the grid"),
        (THERAPY, "initial[0].box.center=[0,0,0]", "must list 2 numbers"),
        (THERAPY, "interface.tumor_mobility=0.2", "unstable"),
        (THERAPY, "interface.cross_width=0.03", "unstable"),
        (THERAPY, 'drug=[{name="a"}]', "never given"),
        (ADAPTIVE, "refinement.window.center=[99,0,0]", "outside the grid"),
        (SCAN, "initial[0].labels.viable=[3]", "names the label 3, but the image holds 1 ("),
        (SCAN, "grid.cells=[8,8,8]", "cannot hold"),
    ],
)
def test_bad_settings_are_refused_by_name(vivace, case, setting, cause):
    assert cause in vivace("run", case, "--out", "out", "--set", setting, status=2).err
    assert not (vivace.folder / "out").exists()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("grid={}", "mm across. Try"), ("grid.low=mirror", "a copy of"), ("grid.cells=[40, 40]", "three")],
)
def test_a_grid_that_does_not_suit_the_image_is_refused(vivace, setting, cause):
    vivace("new", "tumor/segmentation", "mine")
    assert cause in vivace("check", "mine/case.toml", "--set", setting, status=2).err


def test_a_truncated_image_is_refused(vivace):
    (vivace.folder / "cut.nii").write_bytes(gzip.decompress(MASK.read_bytes())[:5000])
    assert "truncated" in vivace("check", SCAN, "--set", f'initial[0].image="{vivace.folder}/cut.nii"', status=2).err


def test_inspect_lists_an_images_labels(vivace):
    labels = json.loads(vivace("inspect", MASK, "--json").out)["labels"]
    assert labels == {str(label): (nibabel.load(MASK).get_fdata() == label).sum() for label in (1, 2)}


def test_a_failed_solve_names_its_field_and_time(vivace):
    failed = vivace("run", THERAPY, "--out", "out", "--set", "numerics.most_cycles=1", status=3)
    assert "on day 0" in failed.err and "oxygen did not converge" in failed.err


def test_a_failure_keeps_the_last_checkpoint(vivace):
    overdose = settings("drug[0].max_kill=1e30", "drug[0].doses=[{time=0.5,concentration=1}]")
    failed = vivace("run", THERAPY, "--out", "out", *overdose, *settings("output.checkpoint_every=0"), status=3)
    assert "on day 0.5" in failed.err
    assert json.loads(vivace("inspect", "out", "--json").out)["position"].startswith("0.5 of")


def test_start_from_refuses_other_walls(vivace):
    (vivace.folder / "disc.toml").write_text(
        "model = 'tumor'\ngrid = { cells = [16, 16], low = 'mirror' }\ntime.end = 0.1\n"
        "initial = [{ ball = { center = [0, 0], radius = 0.2 } }]"
    )
    vivace.run("disc.toml", out="first")
    vivace.run("disc.toml", "--set=start_from=first")
    assert "other walls" in vivace("run", "disc.toml", "--set=start_from=first", "--set=grid.low=open", status=2).err
