"""Results folders that a release has stored, by write_samples.py, still open and resume."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import vivace as vv

HERE = Path(__file__).parent
RUNS = sorted(str(folder.parents[1].relative_to(HERE)) for folder in HERE.glob("*/*/results/checkpoint"))
SWEEPS = sorted(str(file.parents[1].relative_to(HERE)) for file in HERE.glob("*/*/results/sweep.csv"))
CALIBRATIONS = sorted(str(file.parents[1].relative_to(HERE)) for file in HERE.glob("*/*/results/trials.json"))


@pytest.fixture
def results(sample, tmp_path):
    shutil.copytree(HERE / sample, tmp_path, dirs_exist_ok=True)
    return tmp_path / "results"


def leaves(tree, path=""):
    if not isinstance(tree, dict | list):
        return {path: tree}
    branches = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {name: leaf for key, branch in branches for name, leaf in leaves(branch, f"{path}/{key}").items()}


def assert_as_expected(stored, but=()):
    """Later releases may add results, and set-up goes through the system's libm."""
    expected, found = leaves(json.loads(stored.folder.with_name("expected.json").read_text())), leaves(stored.results)
    # The heart's results were made with another rule for skipping steps, which moves its times by 0.02%.
    tolerance = 5e-4 if stored.summary["model"] == "cardiac" else 1e-5
    expected = {name: value for name, value in expected.items() if name not in but}
    assert {name: found.get(name, "missing") for name in expected} == {
        name: pytest.approx(value, rel=tolerance, abs=1e-7) if isinstance(value, float) else value
        for name, value in expected.items()
    }


def is_revised(stored):
    return stored.summary["model"] != "receptors"


def test_every_model_has_a_sample():
    models = {folder.name for folder in (HERE.parents[1] / "src/vivace/models").iterdir()}
    assert models <= {Path(sample).name for sample in RUNS} and SWEEPS and CALIBRATIONS


@pytest.mark.parametrize("sample", RUNS)
def test_a_stored_folder_opens(vivace, results):
    stored = vv.open(results)
    assert stored.summary["status"] == "stopped"
    assert json.loads(vivace("inspect", "results/checkpoint", "--json").out)["state_hash"] == stored.state_hash
    vivace("check", "results/case.toml")
    vivace("report", "results")
    assert stored.state_hash in (results / "report.html").read_text()
    for name in stored.fields:
        assert list(stored.times) == list(stored.series["time"])
        assert stored.field(name).size > 0


@pytest.mark.parametrize("sample", RUNS)
def test_a_stored_checkpoint_resumes(vivace, results):
    stored = vv.open(results)
    rows = stored.series if (results / "series.csv").exists() else {}
    frames = {name: stored.field(name, 1).tolist() for name in stored.fields}

    assert "resuming at" in vivace("run", "case.toml", "--out", "results", "--resume").err
    resumed = vv.open(results)
    assert_as_expected(resumed)
    for name, column in rows.items():
        assert resumed.series[name][: len(column)] == pytest.approx(column, nan_ok=True)
    assert {name: resumed.field(name, 1).tolist() for name in frames} == frames
    assert any("--force" in warning for warning in resumed.summary["warnings"]) == is_revised(stored)


@pytest.mark.parametrize("sample", ["1/agents", "1/tumor"])
def test_a_series_that_has_gained_columns_keeps_each_value_under_its_own(vivace, results):
    rows = vv.open(results).series
    count = len(rows["time"])
    vivace("run", "case.toml", "--out=results", "--resume")
    vivace("run", "case.toml", "--out=results", "--resume")  # which takes no further row
    header, *lines = csv.reader((results / "series.csv").read_text().splitlines())
    assert {len(line) for line in lines} == {len(header)}
    columns = dict(zip(header, zip(*lines, strict=True), strict=True))
    for name, column in rows.items():
        assert [float(cell) for cell in columns[name][:count]] == pytest.approx(column)
    gained = columns.keys() - rows.keys()
    assert gained and all(set(columns[name][:count]) == {""} and columns[name][-1] for name in gained)
    assert json.loads((results / "report.json").read_text())["figures"]
    assert sum("--force" in warning for warning in vv.open(results).summary["warnings"]) == 1


@pytest.mark.parametrize("sample", SWEEPS)
def test_a_stored_sweep_is_recognized_and_finished(vivace, results):
    """Its study.id must not change with new keys."""
    assert vv.open(results).summary["status"] == "stopped"
    vivace("report", "results")
    vivace("sweep", "study.toml", "--out", "results", "--resume")
    assert_as_expected(vv.open(results))


@pytest.mark.parametrize("sample", CALIBRATIONS)
def test_a_stored_calibration_opens_and_resumes_to_its_estimates(vivace, results):
    """Its solver has been revised, so its trials are done again, with its stored step. Those then serve."""
    assert_as_expected(vv.open(results))
    vivace("report", "results")
    assert "are done again" in vivace("calibrate", "study.toml", "--out", "results", "--resume").err
    assert_as_expected(vv.open(results), but=["/runs"])
    trials = json.loads((results / "trials.json").read_text())
    vivace("calibrate", "study.toml", "--out", "results", "--resume")
    assert json.loads((results / "trials.json").read_text()) == trials
