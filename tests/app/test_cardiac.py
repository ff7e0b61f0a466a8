"""The cardiac model through the command line."""

import json
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import pyvista as pv

SLAB = """
model = "cardiac"
mesh = { box = [6, 2, 1], spacing = 0.25 }
time = { end = 12 }
output = { every = 2, fields = ["voltage", "activation"], igb = true }
stimulus = [{ box = { min = [0, 0, 0], max = [1, 2, 1] }, amplitude = 50 }]
probe = [{ name = "</script><b>=far", at = [5, 1, 0.5] }]
"""
CABLE = """
model = "cardiac"
accuracy = "reference"
mesh = { box = 10, spacing = 0.25 }
time = { end = 20 }
stimulus = [{ box = { min = [0, 0, 0], max = [1.5, 0, 0] }, amplitude = 50 }]
probe = [{ name = "far", at = [8, 0, 0] }]
"""
FILES = ["series.csv", "probes.csv", "fields.vtkhdf", "maps.vtkhdf", "voltage.igb", "activation.dat"]


@pytest.fixture
def slab(tmp_path):
    (tmp_path / "slab.toml").write_text(SLAB)
    return "slab.toml"


@pytest.fixture
def cable(tmp_path):
    (tmp_path / "cable.toml").write_text(CABLE)
    return "cable.toml"


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def assert_same_files(first, second):
    for name in FILES:
        assert (first / name).read_bytes() == (second / name).read_bytes(), name


def test_contract_cases(vivace, shared):
    command = [sys.executable, shared / "tools/accept", "--program", vivace.path, shared / "cases/cardiac"]
    assert subprocess.run(command, check=False).returncode == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1, signal.SIGKILL])
def test_a_stopped_run_resumes_to_the_same_hash_and_files(vivace, slab, tmp_path, number):
    options = settings("time.end=120", "output.checkpoint_every=0.05", "numerics.growth_check=false")
    whole = vivace.run(slab, *options, out="whole")
    process = vivace.start("run", slab, "--out", "out", *options)
    while not all((tmp_path / "out" / name).exists() for name in ["checkpoint/manifest.json", "frames/000005-0.h5"]):
        assert process.poll() is None
        time.sleep(0.002)
    process.send_signal(signal.SIGSTOP)
    assert "another run is writing" in vivace("run", slab, "--out", "out", "--force", status=2).err
    process.send_signal(number)
    process.send_signal(signal.SIGCONT)
    process.communicate()
    assert process.returncode == (-number if number == signal.SIGKILL else 75)
    resumed = vivace.run(slab, *options, "--resume")
    assert (resumed["state_hash"], resumed["results"]) == (whole["state_hash"], whole["results"])
    assert_same_files(tmp_path / "out", tmp_path / "whole")


def test_ranks_give_the_same_files_and_share_checkpoints(vivace, slab, tmp_path):
    vivace.require_mpi()
    whole = vivace.run(slab, "--threads", 1, out="whole")
    assert vivace.run(slab, "--max-time", "0s", ranks=3, status=75)["status"] == "stopped"
    assert vivace.run(slab, "--resume", ranks=2)["state_hash"] == whole["state_hash"]
    assert_same_files(tmp_path / "out", tmp_path / "whole")
    assert vivace("run", slab, "--set", "time.end=-1", ranks=3, status=2).err.count("must be above 0") == 1


def test_a_full_disk_leaves_the_last_checkpoint_whole(vivace, slab):
    whole = vivace.run(slab, out="whole")
    vivace.run(slab, "--max-time", "0s", status=75)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    assert "cannot write" in vivace("run", slab, "--out", "out", "--resume", status=1, preexec_fn=limit).err
    assert vivace.run(slab, "--resume")["state_hash"] == whole["state_hash"]


@pytest.mark.parametrize("scheme", ["fv", "fem"])
def test_fields_open_in_pyvista(vivace, slab, tmp_path, scheme):
    results = vivace.run(slab, *settings(f"numerics.scheme={scheme}"))["results"]
    series = np.genfromtxt(tmp_path / "out/series.csv", delimiter=",", names=True)
    reader = pv.get_reader(tmp_path / "out/fields.vtkhdf")
    assert reader.reader.GetNumberOfSteps() == len(series) == 7
    for step in [3, 0, 6]:
        reader.reader.SetStep(step)
        grid = reader.read()
        assert reader.reader.GetTimeValue() == pytest.approx(2 * step)
        assert grid["voltage"].max() == pytest.approx(series["voltage_max"][step])
    assert (grid.n_cells, len(grid["voltage"])) == (4608, results["unknowns"])

    maps = pv.read(tmp_path / "out/maps.vtkhdf")
    x = (maps.cell_centers() if scheme == "fv" else maps).points[:, 0]
    assert maps["activation"].max() == pytest.approx(results["activation"]["last"])
    assert np.corrcoef(x, maps["activation"])[0, 1] > 0.98

    igb = (tmp_path / "out/voltage.igb").read_bytes()
    assert igb.startswith(b"x:1125 y:1 z:1 t:7 type:float") and igb[1023:1024] == b"\f"
    frames = np.frombuffer(igb[1024:], "<f4").reshape(7, 1125)
    assert (frames[2][maps.points[:, 0] < 1] > 0).all() and (frames[2][maps.points[:, 0] > 5] < -80).all()


@pytest.mark.parametrize("name", ["text.vtk", "binary.vtk", "text.vtu", "binary.vtu"])
def test_meshes_saved_by_vtk_itself_are_read(vivace, tmp_path, name):
    grid = pv.ImageData(dimensions=(4, 3, 3)).to_tetrahedra()
    grid.clear_data()
    grid.cell_data["Zone"] = np.arange(grid.n_cells) % 2 - 1
    grid.cell_data["fiber"] = np.tile([0.0, 1.0, 0.0], (grid.n_cells, 1))
    grid.point_data["height"] = grid.points[:, 2]
    grid.save(tmp_path / name, binary=name.startswith("binary"))
    facts = json.loads(vivace("inspect", name, "--json").out)
    assert (facts["elements"], facts["fibers"], facts["volume"]) == (grid.n_cells, True, pytest.approx(12))
    mesh = f'mesh = {{ file = "{name}", unit = "mm", tag_array = "Zone" }}'
    (tmp_path / "case.toml").write_text(f'model = "cardiac"\n{mesh}\ntime.end = 1\nregion = [{{ tag = 0 }}]')
    assert "tag -1" in vivace("check", "case.toml", status=2).err


def test_start_from_goes_on_as_if_unbroken(vivace, cable):
    whole = vivace.run(cable, out="whole")["results"]["probes"]["far"]["activation"]
    vivace.run(cable, *settings("time.end=5"), out="first")
    second = vivace.run(cable, *settings("start_from=first", "stimulus=[]"))["results"]["probes"]["far"]["activation"]
    assert second == pytest.approx([whole[0] - 5], abs=1e-9)
    changed = settings("start_from=first", "stimulus=[]", "accuracy=fast", "region[0].cell=endo")
    fast = vivace.run(cable, *changed, out="fast")["results"]["probes"]["far"]["activation"]
    assert fast == pytest.approx(second, rel=0.01)


@pytest.mark.parametrize("step", [[], ["time.step=0.02"]], ids=["adaptive", "fixed"])
def test_prepacing_starts_the_tissue_in_the_paced_cells_state(vivace, cable, tmp_path, step):
    (tmp_path / "cell.toml").write_text(
        'model = "cardiac"\ntask = "cell"\naccuracy = "reference"\npacing = { beats = 3, period = 400, start = 0 }'
    )
    cell = vivace.run("cell.toml", *settings(*step), out="cell")["results"]
    vivace.run(cable, *settings("prepacing={ beats = 3, period = 400 }", *step))
    first_row = np.genfromtxt(tmp_path / "out/series.csv", delimiter=",", names=True)[0]
    assert len(cell["apd90_by_beat"]) == 3
    assert first_row["voltage_max"] == pytest.approx(cell["state"]["V"], abs=1e-8)


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["mesh.spacng=1"], 'mesh.spacng is not a known key; did you mean "spacing"?'),
        (["time.end=3 mm"], "is a length; expected a time"),
        (["region[0].tag=4"], "region[0].tag names 4, which no element has"),
        (["mesh.box=[5, 5]", "numerics.scheme=fv"], "needs a volume of tetrahedra, but the mesh has triangles"),
        (["stimulus[0].box.min=[7, 0, 0]"], "slab.toml:6: stimulus[0] selects nothing"),
        (["mesh.spacing=1 um"], "of memory"),
        (["accuracy=reference", "region[0].diffusivity=1", "numerics.diffusion_substeps=1"], "would be unstable"),
    ],
)
def test_bad_input_is_refused_before_anything_is_lost(vivace, slab, tmp_path, assignments, message):
    vivace.run(slab, *settings("time.end=0.1", "numerics.growth_check=false"))
    before = (tmp_path / "out/summary.json").read_text()
    assert message in vivace("run", slab, "--out", "out", "--force", *settings(*assignments), status=2).err
    assert (tmp_path / "out/summary.json").read_text() == before


def test_suspect_meshes_get_warnings(vivace, slab, shared):
    assert "too coarse for region[0]" in vivace("check", slab, *settings("mesh.spacing=1")).err
    everywhere = "stimulus=[{ tag = 1, amplitude = 50 }]"
    atria = f"mesh={{ file = '{shared}/data/cardiac/carp/atria.pts' }}"
    assert "is mesh.unit right?" in vivace("check", slab, *settings(atria, everywhere)).err
    gmsh = f"mesh={{ file = '{shared}/data/cardiac/meshes/lv_v41_binary.msh' }}"
    assert "mesh.unit is missing" in vivace("check", slab, *settings(gmsh), status=2).err


def test_a_failure_has_status_3_and_a_report(vivace, cable, tmp_path):
    summary = vivace.run(cable, *settings("numerics.method=fe"), status=3)
    assert summary["status"] == "failed" and "in node" in summary["error"]
    assert (tmp_path / "out/report.html").exists()


def test_the_resolved_case_and_the_report_can_be_made_again(vivace, slab, tmp_path):
    first = vivace.run(slab)
    assert vivace.run("out/case.toml", out="again")["state_hash"] == first["state_hash"]
    page = (tmp_path / "out/report.html").read_text()
    assert "</script><b>" not in page and "\\u003c/script>\\u003cb>=far" in page
    (tmp_path / "out/report.html").unlink()
    vivace("report", "out")
    assert (tmp_path / "out/report.html").read_text() == page
    assert json.loads(vivace("inspect", "out", "--json").out)["state_hash"] == first["state_hash"]
