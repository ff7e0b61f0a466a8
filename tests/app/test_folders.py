"""A results folder loses nothing, says only what is true, and can be passed on."""

import fcntl
import json
import shutil
import time

import pytest

import vivace as vv

CASE = """model = "receptors"
preset = "tnf-2012"
membrane.size = [80, 80]
time.end = 4
output.every = 1
start.file = "data/points.csv"
"""
POINTS = "species,x_nm,y_nm\ndimer,10,10\nligand,17,10\nligand,50,50\n"
ONE = ("--threads=1", "--device=cpu")


@pytest.fixture
def case(tmp_path):
    (tmp_path / "cohort/data").mkdir(parents=True)
    (tmp_path / "cohort/data/points.csv").write_text(POINTS)
    (tmp_path / "cohort/case.toml").write_text(CASE)
    return "cohort/case.toml"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_key_that_is_left_out_keeps_its_stored_value(vivace, case, tmp_path):
    """--set stands in for an earlier release's defaults."""
    earlier = "--set=forces.depth=4", "--set=numerics.span=32", "--set=output.trajectory=xyz"
    whole = vivace.run(case, *ONE, *earlier, "--set=time.end=8", out="whole")
    vivace.run(case, *ONE, *earlier)
    stored = tmp_path / "out/case.toml"
    stored.write_text("retired = 1\n" + stored.read_text())
    assert (
        "forces.depth is 5.0, but was 4.0"
        in vivace("run", case, "--out=out", "--resume", "--set=forces.depth=5", status=2).err
    )
    assert vivace.run(case, *ONE, "--resume", "--set=time.end=8")["state_hash"] == whole["state_hash"]
    assert stored.read_text() == (tmp_path / "whole/case.toml").read_text()


def test_a_later_releases_checkpoint_is_left_alone(vivace, case, tmp_path):
    vivace.run(case, *ONE)
    vivace.run(case, *ONE, "--resume", "--set=time.end=8")
    manifest = tmp_path / "out/checkpoint/manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 1000}))
    before = contents(tmp_path / "out")
    assert "later release" in vivace("run", case, "--out=out", "--resume", "--set=time.end=8", status=2).err
    assert contents(tmp_path / "out") == before


def test_a_folder_runs_again_on_its_own_and_keeps_its_notes(vivace, case, tmp_path):
    first = vivace.run(case, *ONE)
    assert str(tmp_path) not in (tmp_path / "out/report.html").read_text()
    shutil.rmtree(tmp_path / "cohort")
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    (moved / "case.toml").write_text((moved / "case.toml").read_text().replace("end = 4.0", "end = 4.0  # why"))
    assert vivace.run("moved/case.toml", *ONE, "--force", out="moved")["state_hash"] == first["state_hash"]
    vivace.run("moved/case.toml", *ONE, "--resume", "--set=time.end=6", out="moved")
    assert "end = 6.0  # why" in (moved / "case.toml").read_text()
    assert vivace.run("moved/case.toml", *ONE, out="again")["results"]["time"] == 6
    assert vv.open(moved).case["start"]["file"] == str(moved / "inputs/points.csv")


def test_cases_of_one_name_have_folders_of_their_own(vivace, case, tmp_path):
    shutil.copytree(tmp_path / "cohort", tmp_path / "other/cohort")
    for file in (case, f"other/{case}"):
        vivace("run", file, *ONE)
        assert (tmp_path / file).with_name("case-results").is_dir()


def test_a_typed_path_that_could_mean_two_files_is_refused(vivace, case, tmp_path):
    vivace("check", case, "--set=start.file=data/points.csv")
    shutil.copytree(tmp_path / "cohort/data", tmp_path / "data")
    assert "ambiguous" in vivace("check", case, "--set=start.file=data/points.csv", status=2).err
    vivace("check", case)
    (tmp_path / "study.toml").write_text(f'case = "{case}"\nsweep."start.file" = ["data/points.csv"]')
    vivace("sweep", "study.toml", *ONE)
    (tmp_path / "study.toml").write_text(f'case = "{case}"\nsweep.seed = [1]')
    assert "ambiguous" in vivace("sweep", "study.toml", "--force", "--set=start.file=data/points.csv", status=2).err


def test_lost_or_linked_frames_are_found_before_anything_changes(vivace, case, tmp_path):
    vivace.run(case, *ONE)
    (tmp_path / "out/frames").rename(tmp_path / "scratch")
    before = contents(tmp_path / "out")
    assert "is missing" in vivace("run", case, "--out=out", "--resume", "--set=time.end=8", status=2).err
    assert contents(tmp_path / "out") == before
    (tmp_path / "out/frames").symlink_to("../scratch")
    assert "behind a link" in vivace("run", case, "--out=out", "--force", status=2).err
    assert vivace.run(case, *ONE, "--resume", "--set=time.end=8")["status"] == "finished"


def test_a_killed_extension_is_not_finished_and_no_start(vivace, case, tmp_path):
    vivace.run(case, *ONE)
    endless = "--set=time.end=1e9", "--set=output.every=1e8"
    extension = vivace.start("run", case, "--out=out", "--resume", *ONE, *endless)
    while not (tmp_path / "out/progress.json").exists():
        assert extension.poll() is None
        time.sleep(0.01)
    extension.kill()
    extension.communicate()
    assert not {"summary.json", "report.html"} & {file.name for file in (tmp_path / "out").iterdir()}
    assert "has not finished" in vivace("check", case, "--set=start_from=../out", status=2).err


def test_a_start_needs_a_finished_run_of_the_same_task_and_species(vivace, case, tmp_path):
    vivace.run(case, *ONE, "--max-time=0", status=75)
    assert "has not finished" in vivace("run", case, "--set=start_from=../out", status=2).err
    vivace.run(case, *ONE, "--set=start_from=../out/checkpoint", out="onward")
    (tmp_path / "cell.toml").write_text('model = "cardiac"\ntask = "cell"\nstart_from = "onward"')
    assert "not a cardiac cell" in vivace("check", "cell.toml", status=2).err
    species = ", ".join(f'{{ name = "{n}", count = {i}, radius = 3, diffusion = 1 }}' for i, n in enumerate("abc"))
    (tmp_path / "own.toml").write_text(
        f'model = "receptors"\ntime.end = 1\nmembrane.size = [80, 80]\nspecies = [{species}]'
    )
    assert "monomer, dimer and ligand" in vivace("check", "own.toml", "--set=start_from=onward", status=2).err


def test_fields_are_read_without_a_lock(vivace, tmp_path):
    (tmp_path / "case.toml").write_text(
        'model = "tumor"\ngrid.cells = 16\ntime.end = 0.01\ninitial.box = { center = 0.3, half = 0.1 }'
    )
    vivace.run("case.toml", *ONE)
    with (tmp_path / "out/fields.vtkhdf").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert vv.open(tmp_path / "out").field("viable").max() > 0.5


def test_a_file_that_is_replaced_stays_private(vivace, case, tmp_path):
    vivace.run(case, *ONE)
    (tmp_path / "out/report.html").chmod(0o600)
    vivace("report", "out")
    assert (tmp_path / "out/report.html").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("variables", "status"),
    [
        ({"SLURM_STEP_NUM_TASKS": "2"}, 2),
        ({"MV2_COMM_WORLD_SIZE": "8"}, 2),
        ({"SLURM_STEP_NUM_TASKS": "1"}, 0),
        ({"SLURM_NTASKS": "4", "SLURM_PROCID": "0"}, 0),  # a batch script itself
    ],
)
def test_tasks_that_mpi_has_not_joined_are_refused(vivace, case, variables, status):
    vivace.environment |= variables
    assert ("has not joined" in vivace("run", case, *ONE, status=status).err) == (status == 2)
