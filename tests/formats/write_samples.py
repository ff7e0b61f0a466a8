"""Stores a stopped run of each of cases/, and what it gives when finished, for later releases to open.

    build/venv/bin/python tests/formats/write_samples.py build/vivace tests/formats/1

A released folder is never written again: a new version of a format gets a new one.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
RANKS = {"cardiac": 2}  # for a checkpoint and frames in several parts
STUDIES = {"sweep": "sweep", "calibration": "calibrate"}
HEAD_STARTS = {"agents": 60, "receptors": 20}  # since their first pause comes before anything has happened


def run(program, folder, *options, ranks=1, status=0):
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    task = [STUDIES[folder.name], "study.toml"] if folder.name in STUDIES else ["run", "case.toml"]
    command = [*launcher, program, *task, "--out=results", "--device=cpu", "--threads=1", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr


def write_sample(program, case, scratch, sample):
    shutil.copytree(case, scratch)
    if case.name in HEAD_STARTS:
        run(program, scratch, f"--set=time.end={HEAD_STARTS[case.name]}")
    if case.name == "calibration":  # whole, since it first pauses before it has any trial to keep
        run(program, scratch)
    else:
        run(program, scratch, "--resume", "--max-time=0", ranks=RANKS.get(case.name, 1), status=75)
    shutil.copytree(scratch, sample, ignore=shutil.ignore_patterns("report.html", "runs"))  # for their size
    for file in [*sample.glob("results/case.toml"), sample / "results/summary.json"]:
        file.write_text(file.read_text().replace(str(scratch), ".."))
    assert [file for file in sample.rglob("*.*") if os.fsencode(scratch.parent) in file.read_bytes()] == []

    run(program, scratch, "--force")  # unbroken, so that the expectation owes nothing to a checkpoint
    results = json.loads((scratch / "results/summary.json").read_text())["results"]
    (sample / "expected.json").write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    program, samples = (Path(argument).resolve() for argument in sys.argv[1:])
    samples.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        for case in sorted((HERE / "cases").iterdir()):
            write_sample(program, case, Path(scratch).resolve() / case.name, samples / case.name)
