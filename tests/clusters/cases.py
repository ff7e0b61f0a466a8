"""A second's work for each model, with many pauses, and what makes two results folders the same."""

import json
from pathlib import Path

import h5py

EXAMPLES = Path(__file__).parents[2] / "examples"
CASES = {
    "agents": (
        "agents/spheroid",
        [
            "cells[0].ball.radius=45",
            "domain.min=[-80,-80,-80]",
            "domain.max=[80,80,80]",
            "time.end=240",
            "output.every=24",
        ],
    ),
    "cardiac": ("cardiac/niederer", ["mesh.box=[4,1.5,1.5]", "probe=[]", "time.end=10", "output.every=1"]),
    "proliferation": ("proliferation/fit", ["fit={candidates=['P','PQ'],swarms=3,iterations=5,bootstrap=12}"]),
    "receptors": ("receptors/trail", ["replicas=3", "membrane.size=[150,150]", "time.end=50", "output.every=5"]),
    "tumor": ("tumor/therapy", ["grid.cells=[32,28]", "time.end=0.5", "output.every=0.05", "output.nifti=true"]),
}
OF_ONE_RUN = {"summary.json", "report.json", "report.html", "vivace.files", "timing.csv"}


def arguments_for(model):
    """At reference accuracy the number of ranks changes no bit."""
    example, settings = CASES[model]
    settings = [*settings, "accuracy=reference", "output.checkpoint_every=0"]
    return [EXAMPLES / example / "case.toml", "--threads=1", *(f"--set={setting}" for setting in settings)]


def contents(folder):
    """All that a finished run has to show, apart from its timings and from how its ranks shared the work."""
    summary = json.loads((folder / "summary.json").read_text())
    assert summary["status"] == "finished" and (folder / "report.html").read_text().rstrip().endswith("</html>")
    found = {"state_hash": summary["state_hash"], "results": summary["results"]}
    for file in folder.rglob("*"):
        name = str(file.relative_to(folder))
        assert not name.endswith(".part"), f"{name} was left behind"
        if file.suffix in (".h5", ".vtkhdf"):
            h5py.File(file).close()
        if file.is_file() and name not in OF_ONE_RUN and not name.startswith(("checkpoint/", "frames/")):
            found[name] = file.read_bytes()
    return found


def assert_same_results(folder, unbroken):
    found, expected = contents(folder), contents(unbroken)
    assert found.keys() == expected.keys()
    assert [name for name in expected if found[name] != expected[name]] == []
