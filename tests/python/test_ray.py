"""Ray, always in a network namespace with nothing but loopback."""

import ipaddress
import os
import re
import signal
import sys
from pathlib import Path

import pytest

import vivace as vv
from python.cases import ENDLESS, TISSUE, wait_until


def test_a_ray_of_our_own_gives_the_hash_and_tries_no_outside_address(offline, tmp_path):
    alone = vv.run(TISSUE, tmp_path / "alone")
    calls = "trace=bind,connect,sendto,sendmmsg"
    offline.prefix += ["strace", "--follow-forks", "--seccomp-bpf", "-qq", "-s0", "-e", calls, "-o", "calls.txt"]
    summary = offline.run("alone/case.toml", "--ray", "--set", "domain.boxes=[1,2,1]")
    assert (summary["state_hash"], summary["performance"]["ranks"]) == (alone.state_hash, 2)

    trace = (tmp_path / "calls.txt").read_text()
    found = re.findall(r'(?:inet_addr\(|AF_INET6, )"(?:::ffff:)?([^"]+)"', trace)
    assert found
    assert {address for address in found if not ipaddress.ip_address(address).is_loopback} == set()
    assert "htons(53)" not in trace  # a name server may be on loopback


@pytest.mark.parametrize(
    ("command", "folder", "send"),
    [(["run", "alone/case.toml"], "out", os.killpg), (["sweep", "study.toml"], "out/runs/0000", os.kill)],
    ids=["a run's whole group", "a sweep"],
)
def test_a_signal_stops_a_job_with_a_checkpoint(offline, tmp_path, command, folder, send):
    vv.run(ENDLESS, tmp_path / "alone", max_time=0)
    (tmp_path / "study.toml").write_text('case = "alone/case.toml"\nsweep.seed = [1, 2]')
    job = offline.start(*command, "--ray", "--out", "out", start_new_session=True)
    wait_until(lambda: (tmp_path / folder / "case.toml").exists() or job.poll() is not None)
    send(job.pid, signal.SIGTERM)
    errors = job.communicate(timeout=600)[1]
    assert job.returncode == 75, errors
    assert vv.open(tmp_path / folder).summary["status"] == "stopped"


def test_actors_share_a_gpu(offline, tmp_path):
    offline.require_gpu()
    alone = vv.run(TISSUE, tmp_path / "alone", device="cpu")
    summary = offline.run("alone/case.toml", "--ray", "--device=cuda", "--set", "domain.boxes=[1,2,1]")
    assert (summary["state_hash"], summary["performance"]["ranks"]) == (alone.state_hash, 2)
    assert summary["performance"]["device"] == "cuda"


def test_on_two_nodes(offline):
    """The tests of that file share one cluster."""
    file = Path(__file__).with_name("on_two_nodes.py")
    offline.prefix += ["sh", "-c", 'exec "$@" 2>&1', "sh"]
    assert " passed" in offline("-m", "pytest", "-x", file, "--basetemp", "inner", program=sys.executable).out


def test_without_the_package_the_program_says_how_to_install_it(offline):
    del offline.environment["PYTHONPATH"]
    assert "pip install '.[ray]'" in offline("run", "case.toml", "--ray", status=2).err


def test_a_wrong_case_is_found_before_ray_starts(offline, tmp_path):
    (tmp_path / "case.toml").write_text('model = "agent"')
    assert offline("run", "case.toml", "--ray", status=2).err == offline("run", "case.toml", status=2).err
