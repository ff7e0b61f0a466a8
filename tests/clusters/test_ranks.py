"""Runs that move between ranks, devices and hosts, and ranks that fail alone."""

import re
import subprocess
from pathlib import Path

import pytest

from clusters.cases import CASES, EXAMPLES, arguments_for, assert_same_results


@pytest.fixture(autouse=True)
def mpi(vivace):
    vivace.require_mpi()


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("model", CASES)
def test_a_checkpoint_resumes_on_other_ranks_and_devices(vivace, tmp_path, model, device):
    if device == "cuda":
        vivace.require_gpu()
    case = arguments_for(model)
    vivace.run(*case, "--device=cpu", out="unbroken")
    assert vivace.run(*case, "--max-time=0", f"--device={device}", ranks=3, status=75)["status"] == "stopped"
    vivace.run(*case, "--resume", "--max-time=0", "--device=cpu", status=None)
    vivace.run(*case, "--resume", f"--device={device}", ranks=2)
    assert_same_results(tmp_path / "out", tmp_path / "unbroken")


def test_a_shared_out_substance_is_written_in_pieces(vivace, tmp_path):
    case = [
        EXAMPLES / "agents/spheroid/case.toml",
        "--set=domain.voxel=12",
        "--set=time.end=0.2",
        "--set=output.every=0.1",
    ]
    vivace.run(*case, out="unbroken")
    vivace.run(*case, ranks=2)
    assert "frames/000001-1.h5" in (tmp_path / "out/vivace.files").read_text()
    assert_same_results(tmp_path / "out", tmp_path / "unbroken")


def test_a_scans_outputs_are_the_same_from_several_ranks(vivace, tmp_path):
    case = [
        EXAMPLES / "tumor/segmentation/case.toml",
        "--set=time.end=0.01",
        "--set=grid.spacing=3",
        "--set=accuracy=reference",
    ]
    case += ["--set=interface={tumor_width=1.5,matrix_width=1.5}", "--set=output.fields=['viable','fluid_speed']"]
    vivace.run(*case, out="unbroken")
    vivace.run(*case, ranks=2)
    assert_same_results(tmp_path / "out", tmp_path / "unbroken")
    assert (tmp_path / "out/report.json").read_bytes() == (tmp_path / "unbroken/report.json").read_bytes()


def test_ranks_that_fail_alone_end_all_with_one_message(vivace):
    good = [vivace.path, "run", *arguments_for("tumor")]
    bad = [vivace.path, "run", "absent.toml"]
    errors = vivace("-n", 1, *good, ":", "-n", 2, *bad, program="mpirun", status=2).err
    assert errors.count("error:") == 1 and "cannot read absent.toml" in errors


def test_ranks_that_have_freed_the_mesh_give_the_ecg_and_the_place_of_a_failure(vivace, tmp_path):
    case = [*arguments_for("cardiac"), "--set=ecg.electrodes={tip=[9,0,0]}", "--set=time.end=3"]
    vivace.run(*case, out="unbroken")
    vivace.run(*case, ranks=2)
    assert_same_results(tmp_path / "out", tmp_path / "unbroken")
    case += ["--set=stimulus[0].amplitude=1e6", "--set=stimulus[0].box={min=[3,0,0],max=[4,2,2]}", "--force"]
    alone, together = (vivace("run", *case, f"--out=on-{ranks}", ranks=ranks, status=3).err for ranks in (1, 3))
    assert re.search(r"error: .* in element \d+, at .*", alone)[0] in together


def test_check_gives_the_memory_of_one_rank(vivace):
    def gigabytes(ranks):
        case = [EXAMPLES / "tumor/cube/case.toml", "--set=grid.cells=[4096,4096,4096]", "--set=grid.spacing=0.02"]
        printed = vivace("check", *case, "--ranks", ranks).out
        return float(re.search(rf"each of {ranks} ranks: about ([\d.]+) GB", printed)[1])

    assert 7 < gigabytes(512) / gigabytes(4096) <= 8


@pytest.mark.parametrize("model", ["cardiac", "agents", "tumor"])
def test_a_run_spans_hosts_that_share_no_memory(vivace, tmp_path, model):
    vivace.run(*arguments_for(model), out="unbroken")
    hosts = [*vivace.unshare("--net", "--mount"), Path(__file__).with_name("two-hosts")]
    command = [*hosts, vivace.path, "run", *arguments_for(model), "--out", tmp_path / "out"]
    done = subprocess.run(command, env=vivace.environment, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    assert_same_results(tmp_path / "out", tmp_path / "unbroken")
    assert int(done.stdout.split()[-1]) > 100_000, "the halos must have crossed the link"
