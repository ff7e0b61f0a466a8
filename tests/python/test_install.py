"""The two installs, outside the checkout. Neither may compile the library again."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import vivace as vv
from python.cases import TISSUE

ROOT = Path(__file__).parents[2]
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

RUN_EXAMPLES = """
import sys, vivace
from concurrent.futures import ThreadPoolExecutor

assert vivace.__file__.startswith(sys.prefix)
brief = {"max_time": 0, "threads": 1} if sys.argv[1] == "briefly" else {}

def run(name):
    result = vivace.run(vivace.new(name, name), name + "/out", quiet=True, **brief)
    assert result.summary["performance"]["steps"] > 0 and (result.finished or brief)
    return name

print(*ThreadPoolExecutor(2 if brief else 1).map(run, vivace.examples()))
"""


def call(*command, cwd, **environment):
    command = list(map(str, command))
    done = subprocess.run(command, cwd=cwd, env=CLEAN | environment, capture_output=True, text=True, timeout=7200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def git_url(folder):
    """Of a repository that holds the working tree, so that what is not yet committed is tested too."""
    for name in call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "--all"], [*identity, "commit", "--message=All"]):
        call("git", *command, cwd=folder)
    return f"git+{folder.as_uri()}"


def fresh_python(folder):
    call(sys.executable, "-m", "venv", "--without-pip", folder / "venv", cwd=folder)
    return folder / "venv/bin/python"


def check_installed(python, folder, how):
    examples = sorted(str(case.parent.relative_to(ROOT / "examples")) for case in ROOT.glob("examples/*/*/case.toml"))
    assert sorted(call(python, "-c", RUN_EXAMPLES, how, cwd=folder).split()) == examples

    program, alone = python.with_name("vivace"), vv.run(TISSUE, folder / "alone")
    call(program, "run", "alone/case.toml", "--out", "again", cwd=folder)
    assert vv.open(folder / "again").state_hash == alone.state_hash
    # The environment is not active, and has the package but not Ray.
    refusal = subprocess.run([program, "run", "alone/case.toml", "--ray"], cwd=folder, env=CLEAN, capture_output=True)
    assert (refusal.returncode, refusal.stderr) == (2, b"error: this needs the package ray. Run: pip install ray\n")


def test_a_wheel_from_a_git_url_runs_every_example(tmp_path):
    pip, log = [sys.executable, "-m", "pip"], tmp_path / "ccache.log"
    call(*pip, "wheel", "--no-deps", git_url(tmp_path / "source"), cwd=tmp_path, CCACHE_STATSLOG=str(log))
    units = [entry.split() for entry in log.read_text().split("# ")[1:]]
    library = {unit[0]: "cache_miss" in unit for unit in units if "vivace.dir" in unit[0] or unit[0].endswith(".cu")}
    assert library
    assert [name for name, missed in library.items() if missed] == []

    python = fresh_python(tmp_path)
    call(*pip, "--python", python, "install", "--no-compile", *tmp_path.glob("vivace-*.whl"), cwd=tmp_path)
    shutil.rmtree(tmp_path / "source")
    check_installed(python, tmp_path, "briefly")


@pytest.mark.slow
def test_an_install_from_a_git_url_runs_every_example_to_its_end(tmp_path):
    python = fresh_python(tmp_path)
    call(sys.executable, "-m", "pip", "--python", python, "install", git_url(tmp_path / "source"), cwd=tmp_path)
    check_installed(python, tmp_path, "whole")


def test_another_project_finds_and_links_the_library(tmp_path):
    call("cmake", "--install", ROOT / "build", "--prefix", tmp_path / "first", cwd=tmp_path)
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    assert not any(str(ROOT) in file.read_text() for file in prefix.glob("lib*/cmake/Vivace/*"))
    call("cmake", "-S", ROOT / "docs/linking", "-B", "build", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    call("cmake", "--build", "build", cwd=tmp_path)

    alone = vv.run(TISSUE, tmp_path / "alone")
    assert "cells" in call(tmp_path / "build/run-case", "alone/case.toml", "linked", cwd=tmp_path)
    call(prefix / "bin/vivace", "run", "alone/case.toml", "--out", "installed", cwd=tmp_path)
    for folder in ("linked", "installed"):
        assert json.loads((tmp_path / folder / "summary.json").read_text())["state_hash"] == alone.state_hash
