"""Output is kept once, stays within its budget, fits the disk, and changes no result."""

import shutil
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest
import pyvista as pv

import vivace as vv

EXAMPLES = Path(__file__).parents[2] / "examples"
THERAPY = EXAMPLES / "tumor/therapy/case.toml"
SPHEROID = EXAMPLES / "agents/spheroid/case.toml"
SLAB = EXAMPLES / "cardiac/niederer/case.toml"
ONE = ("--threads=1", "--device=cpu")
SHORT = {
    THERAPY: ["grid.cells=[144,144]", "output.every=0.1"],
    SPHEROID: ["cells[0].ball.radius=60", "output.every=6"],
    SLAB: ["mesh.box=[8,3,3]", "probe=[]", "output.every=1"],
}
BIG_TUMOR = """model = "tumor"
grid = { cells = [256, 256, 256], spacing = 0.04 }
time.end = 10
initial = [{ ball = { center = [5, 5, 5], radius = 2 } }]
"""


def given(*settings):
    return [*ONE, *(f"--set={setting}" for setting in settings)]


@pytest.mark.parametrize(("case", "end"), [(THERAPY, 0.4), (SPHEROID, 24), (SLAB, 4)])
def test_a_run_is_extended_from_its_assembled_frames(vivace, tmp_path, case, end):
    vivace.run(case, *given(*SHORT[case], f"time.end={end}"), out="whole")
    vivace.run(case, *given(*SHORT[case], f"time.end={end / 2}"))
    assert list((tmp_path / "out/frames").glob("[0-9]*")) == []
    vivace.run(case, "--resume", *given(*SHORT[case], f"time.end={end}"))
    files = sorted(file.name for file in (tmp_path / "whole").glob("*.vtkhdf"))
    assert "fields.vtkhdf" in files
    for name in files:
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()

    for name in {"fields.vtkhdf", "cells.vtkhdf"}.intersection(files):
        (tmp_path / "out" / name).rename(tmp_path / name)
        refusal = vivace("run", case, "--out=out", "--resume", *given(*SHORT[case], f"time.end={2 * end}"), status=2)
        assert name in refusal.err
        (tmp_path / name).rename(tmp_path / "out" / name)


def test_compressed_frames_open_elsewhere_without_their_folder(vivace, tmp_path):
    vivace.run(THERAPY, *given(*SHORT[THERAPY], "time.end=0.4"))
    shutil.rmtree(tmp_path / "out/frames")
    with h5py.File(tmp_path / "out/fields.vtkhdf") as file:
        stored = file["VTKHDF/CellData/viable"]
        assert stored.compression == "gzip" and stored.id.get_storage_size() < stored.nbytes / 2
        volumes = stored[...].sum(axis=(1, 2), dtype=float)
    series = vv.open(tmp_path / "out").series["viable"]
    assert volumes / volumes[0] == pytest.approx(series / series[0], rel=1e-5)
    reader = pv.get_reader(tmp_path / "out/fields.vtkhdf")
    reader.reader.SetUseCache(False)
    reader.reader.SetStep(4)
    assert reader.read()["viable"].sum(dtype=float) == pytest.approx(volumes[4])


@pytest.mark.parametrize("grid", ["refinement.levels=0", "refinement.levels=1"])
def test_the_tumors_outputs_change_no_bit(vivace, tmp_path, grid):
    def run(every, *options, end=4, out="out"):
        return vivace.run(THERAPY, *given(grid, f"output.every={every}", f"time.end={end}"), *options, out=out)

    plain = run(4, out="plain")
    for every in (0.013, 0.37):
        assert run(every, "--force")["state_hash"] == plain["state_hash"]
    within = vv.open(tmp_path / "out").series
    assert within["time"][:-1] == pytest.approx(0.37 * np.arange(11))
    assert within["viable"][3] == pytest.approx(run(4, end=1.11, out="short")["results"]["viable"], rel=1e-10)


def test_frames_may_be_fewer_than_rows_and_coarser_than_the_grid(vivace, tmp_path):
    short = [*SHORT[THERAPY], "time.end=0.7"]
    whole = vivace.run(THERAPY, *given(*short), out="whole")
    thinned = vivace.run(THERAPY, *given(*short, "output.frames_every=0.3", "output.stride=3"))
    assert (thinned["state_hash"], thinned["results"]) == (whole["state_hash"], whole["results"])
    fine, coarse = vv.open(tmp_path / "whole"), vv.open(tmp_path / "out")
    assert coarse.times == pytest.approx([0, 0.3, 0.6, 0.7]) and len(coarse.series["time"]) == 8
    assert np.array_equal(coarse.field("oxygen", 1).squeeze(), fine.field("oxygen", 3).squeeze()[1::3, 1::3])
    assert coarse.to_pyvista().bounds[:4] == pytest.approx(fine.to_pyvista().bounds[:4])


def planned(vivace, *settings):
    """The disk that `check` expects, in GB, and the case as it would run."""
    out = vivace("check", "big.toml", *given(*settings)).out
    number, unit = out.split("# disk: about ")[1].split()[:2]
    return float(number) * {"MB": 1e-3, "GB": 1}[unit], tomllib.loads(out)["output"]


def test_default_frames_keep_their_budget_and_what_is_asked_for_is_whole(vivace, tmp_path):
    (tmp_path / "big.toml").write_text(BIG_TUMOR)
    disk, output = planned(vivace)
    frames = 1 + np.ceil(10 / output["frames_every"])
    assert frames >= 15 and frames * 4 * len(output["fields"]) * np.ceil(256 / output["stride"]) ** 3 <= 1e9
    assert disk < 1.5
    disk, output = planned(vivace, "output.every=0.2")
    assert output["stride"] == 1 and "frames_every" not in output and disk > 5


def test_a_run_that_cannot_fit_is_refused_before_it_starts(vivace, tmp_path):
    script = 'mkdir small; mount -t tmpfs -o size=20m none small; "$@"; s=$?; ls -A small > left; exit $s'
    vivace.prefix = [*vivace.unshare("--mount"), "sh", "-c", script, "sh"]
    refusal = vivace("run", THERAPY, "--out=small/out", *given("grid.cells=[512,512]"), status=2)
    assert "of disk" in refusal.err and "has room for 21 MB" in refusal.err
    assert (tmp_path / "left").read_text() == ""


def test_a_large_tissue_has_its_cells_at_fewer_outputs(vivace, tmp_path):
    (tmp_path / "block.toml").write_text("""model = "agents"
        domain = { min = [-900, -900, -900], max = [900, 900, 900] }
        time.end = 0.5
        output = { every = 0.1, cells = "some" }
        type.a.cycle = "none"
        cells.lattice = { count = [47, 47, 47], spacing = 30 }""")
    vivace.run("block.toml", *ONE)
    with h5py.File(tmp_path / "out/cells.vtkhdf") as file:
        assert file["VTKHDF/Steps/Values"][...] == pytest.approx([0, 0.2, 0.4, 0.5])
