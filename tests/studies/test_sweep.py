"""`vivace sweep`, as people use it."""

import csv
import json
import math
import signal
import time
from pathlib import Path

import pytest

CASE = """model = "tumor"
grid = { cells = [16, 16], low = "mirror" }
time.end = 0.5
initial.ball = { center = [0, 0], radius = 0.25 }
[[drug]]
file = "drug.toml"
"""
DRUG = """[[drug]]
name = "=A1"
doses = [{ time = 0, concentration = 1 }, { time = 0.2, concentration = 1 }]
"""
GRID = """[sweep]
"growth.mitosis" = [0.3, 0.5, 0.7]
"drug[0].half_life" = ["6 h", "12 h"]
"""


@pytest.fixture
def study(tmp_path):
    (tmp_path / "tumor.toml").write_text(CASE)
    (tmp_path / "drug.toml").write_text(DRUG)

    def write(text):
        (tmp_path / "study.toml").write_text('case = "tumor.toml"\n' + text)
        return ["sweep", "study.toml", "--out", "out"]

    return write


def rows_of(folder):
    return list(csv.DictReader((folder / "sweep.csv").read_text().splitlines()))


def summary_of(folder):
    return json.loads((folder / "summary.json").read_text())


def test_a_grid_has_a_row_and_a_folder_for_each_run(vivace, study, tmp_path):
    vivace(*study(GRID))
    rows = rows_of(tmp_path / "out")
    assert [tuple(row.values())[:2] for row in rows] == [(m, h) for m in ["0.3", "0.5", "0.7"] for h in ["6 h", "12 h"]]
    alone = vivace.run("tumor.toml", "--set=growth.mitosis=0.5", "--set=drug[0].half_life=12 h", out="alone")
    assert {name: float(rows[3][name]) for name in alone["results"]} == alone["results"]
    assert summary_of(tmp_path / "out/runs/0003")["state_hash"] == alone["state_hash"]
    shares = summary_of(tmp_path / "out")["results"]["sensitivity"]["viable"]
    assert 0.95 < sum(shares.values()) <= 1 and min(shares.values()) > 0.01
    page = (tmp_path / "out/report.html").read_text()
    vivace("report", "out")
    assert "viable against growth.mitosis" in page and (tmp_path / "out/report.html").read_text() == page

    (tmp_path / "out/runs/0004/notes.txt").write_text("mine")
    assert "already holds results" in vivace(*study(GRID), status=2).err
    assert "another study" in vivace(*study("sweep.seed = [1, 2]"), "--resume", status=2).err
    vivace(*study("sweep.seed = [1, 2]"), "--force")
    assert sorted(path.name for path in (tmp_path / "out/runs").iterdir()) == ["0000", "0001", "0004"]
    assert [path.name for path in (tmp_path / "out/runs/0004").iterdir()] == ["notes.txt"]


def test_a_run_replaces_a_sweep_whole_and_only_when_forced(vivace, study, tmp_path):
    vivace(*study("keep = 'folders'\nsweep.seed = [1, 2]"))
    run = ["run", "tumor.toml", "--out", "out"]
    assert "holds a study" in vivace(*run, "--resume", status=2).err
    assert "would replace" in vivace(*run, "--force", "--set=start_from=out/runs/0001", status=2).err
    vivace(*run, "--force")
    assert not (tmp_path / "out/runs").exists() and not (tmp_path / "out/sweep.csv").exists()

    vivace.run("tumor.toml", out="out/runs/mine")
    vivace(*run, "--force")
    assert "in the way" in vivace(*study("sweep.seed = [1, 2]"), "--force", status=2).err
    assert (tmp_path / "out/runs/mine/summary.json").exists()


def test_a_sweep_ends_under_a_parent_that_ignores_its_children(vivace, study, tmp_path):
    vivace(*study("sweep.seed = [1, 2]"), preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert summary_of(tmp_path / "out")["results"]["finished"] == 2


def test_the_table_is_the_same_locally_under_mpi_and_on_ray(vivace, offline, study, tmp_path):
    vivace.require_mpi()
    command = study(
        'sweep.growth.lysis = [0.1, -1]\n[sample]\nmethod = "sobol"\ncount = 2\n'
        '"drug[0].doses[1].concentration" = ["100 nM", "2 uM"]\n"numerics.elastic_every" = [1, 9]'
    )[:2]
    vivace(*command, "--out", "local")
    vivace(*command, "--out", "mpi", ranks=3)
    offline(*command, "--out", "ray", "--ray")
    assert [row["status"] for row in rows_of(tmp_path / "local")] == ["finished"] * 2 + ["failed"] * 2
    assert len({(tmp_path / name / "sweep.csv").read_text() for name in ["local", "mpi", "ray"]}) == 1


def test_failed_runs_are_recorded_and_the_others_go_on(vivace, study, tmp_path):
    command = study('[sweep]\naccuracy = ["reference"]\n"numerics.most_cycles" = [0, 1, 100]')
    assert "run 1 fails" in vivace(*command).err
    refused, diverged, good = rows_of(tmp_path / "out")
    assert refused["status"] == "failed" and "must be at least 1" in refused["error"]
    assert diverged["status"] == "failed" and "did not converge" in diverged["error"] and diverged["viable"] == ""
    assert good["status"] == "finished" and float(good["viable"]) > 0
    assert (
        "every run failed"
        in vivace(*study('sweep = { accuracy = ["reference"], numerics.most_cycles = [1] }'), "--force", status=3).err
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_repeats_no_finished_run(vivace, study, tmp_path, number):
    command = study(GRID)
    vivace(*command[:2], "--out", "unbroken")
    process = vivace.start(*command, "--threads=1")
    while not (tmp_path / "out/runs/0002/vivace.files").exists():
        assert process.poll() is None
        time.sleep(0.002)
    runs = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    process.send_signal(number)
    process.communicate()
    assert process.returncode == (75 if number == signal.SIGINT else -number)
    while any(Path(f"/proc/{run}/cwd").exists() for run in runs):
        time.sleep(0.01)
    finished = {file: file.stat().st_mtime_ns for file in tmp_path.glob("out/runs/000[01]/summary.json")}
    vivace(*command, "--resume")
    assert len(finished) == 2 and all(file.stat().st_mtime_ns == before for file, before in finished.items())
    assert rows_of(tmp_path / "out") == rows_of(tmp_path / "unbroken")
    (tmp_path / "drug.toml").write_text(DRUG + "ec50 = 1")
    assert "cannot resume" in vivace(*command, "--resume", status=2).err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[sweep]\n"growth.mitossis" = [1]', 'study.toml: growth.mitossis is not a known key; did you mean "mitosis"?'),
        ('[sweep]\n"growth.mitosis" = []', "study.toml:3: sweep.growth.mitosis must list one value"),
        ('[sweeep]\n"growth.mitosis" = [1]', 'did you mean "sweep"?'),
        ("", "names no key"),
        ('[sample]\ncount = 4\n"growth.mitosis" = [1, 1]', "empty range"),
        ('[sample]\ncount = 4\n"time.end" = ["1 h", "2 mm"]', "must be a range"),
        ('[sample]\n"growth.mitosis" = [0, 1]', "sample.count is missing"),
        ('[sample]\ncount = 4\n"growth.mitosis" = { low = 0, high = 1, log = true }', "above 0"),
        ('[sweep]\n"drug[3].ec50" = [1]', "has no item 3"),
    ],
)
def test_a_bad_study_is_refused_before_the_first_run(vivace, study, tmp_path, text, message):
    assert message in vivace(*study(text), status=2).err
    assert not (tmp_path / "out").exists()


def test_names_that_the_model_checks_late_are_refused_early_and_may_be_quoted(vivace, tmp_path):
    vivace("new", "agents/division", ".")
    study = tmp_path / "study.toml"
    study.write_text("case = 'case.toml'\n[sweep]\n'type.cell.set.\"grwth rate\"' = [20, 40]")
    assert 'did you mean "growth rate"?' in vivace("sweep", study, status=2).err
    assert not (tmp_path / "study-results").exists()
    study.write_text(study.read_text().replace("grwth", "growth"))
    vivace("sweep", study)
    slow, fast = rows_of(tmp_path / "study-results")
    assert float(slow["cells"]) < float(fast["cells"])


def test_a_missing_response_is_named(vivace, tmp_path):
    (tmp_path / "cell.toml").write_text('model = "cardiac"\ntask = "cell"\npacing.beats = 1')
    (tmp_path / "study.toml").write_text(
        'case = "cell.toml"\nsweep.pacing.period = [500, 100]\nresponse.result = "apd90"'
    )
    assert "first run 1, have no apd90" in vivace("sweep", "study.toml").err
    assert "the study varies that key" in vivace("sweep", "study.toml", "--set=pacing.period=1", status=2).err


def test_a_drugs_file_is_named_in_errors_and_in_the_provenance(vivace, study, tmp_path):
    summary = vivace.run("tumor.toml", "--set=drug[0].doses[1].concentration=0")
    assert summary["results"]["plasma_=A1"] == pytest.approx(math.exp(-math.log(2)))
    assert str(tmp_path / "drug.toml") in summary["provenance"]["inputs"]
    assert vivace.run("out/case.toml", out="again")["state_hash"] == summary["state_hash"]
    (tmp_path / "drug.toml").write_text(
        DRUG.replace("[[drug]]", "").replace("1 }]", "0 }]"), "utf-8-sig", newline="\r\n"
    )
    assert vivace.run("tumor.toml", out="bare")["state_hash"] == summary["state_hash"]
    (tmp_path / "drug.toml").write_text(DRUG + "ec50 = -1")
    assert "drug.toml:4: drug[0].ec50 = -1 must be above 0" in vivace("check", "tumor.toml", status=2).err


@pytest.mark.slow
def test_the_drug_example_shrinks_the_tumor_and_prolongs_qt(vivace, tmp_path):
    vivace("new", "studies/drug")
    vivace("sweep", "drug/study.toml", "--out", "out")
    rows = rows_of(tmp_path / "out")
    viable, qt = ([float(row[name]) for row in rows] for name in ["tumor.viable", "heart.ecg.qt"])
    assert viable == sorted(viable, reverse=True) and viable[-1] < viable[0] / 2
    assert qt == sorted(qt) and qt[-1] > qt[0] + 15


def test_one_drug_serves_the_tumor_and_the_heart(vivace, tmp_path):
    """The example, with one cell for its heart and a shorter course."""
    vivace("new", "studies/drug")
    (tmp_path / "drug/heart.toml").write_text(
        'model = "cardiac"\ntask = "cell"\ndrug_time = 1\npacing.beats = 1\n[[drug]]\nfile = "drug.toml"'
    )
    study = tmp_path / "drug/study.toml"
    study.write_text(study.read_text().replace("ecg.qt", "apd90").replace('"0.1 uM", "0.2 uM", "0.4 uM", ', ""))
    vivace("sweep", study, "--out", "out", "--set=tumor.time.end=2")
    figure = json.loads((tmp_path / "out/report.json").read_text())["figures"][0]
    assert figure["title"] == "Tumor shrinkage (%) beside QT prolongation (ms)"
    for changes in (figure["curves"][0][axis] for axis in "xy"):
        assert changes[0] == 0 and 10 < changes[1] < changes[2]


def test_a_run_keeps_its_results_and_series_unless_its_folder_is_asked_for(vivace, study, tmp_path):
    command = study(GRID)
    vivace(*command)
    run, table = tmp_path / "out/runs/0001", rows_of(tmp_path / "out")
    assert {file.name for file in run.iterdir()} == {"case.toml", "series.csv", "summary.json", "vivace.files"}
    brief = {name: (run / name).read_text() for name in ("series.csv", "summary.json")}

    (run / "summary.json").write_text("")  # as after a failure of power
    vivace(*command, "--resume")
    assert rows_of(tmp_path / "out") == table

    file = tmp_path / command[1]
    file.write_text('keep = "folders"\n' + file.read_text())
    vivace(*command, "--resume")
    assert (run / "report.html").exists() and (run / "checkpoint/manifest.json").exists()
    assert (run / "series.csv").read_text() == brief["series.csv"] and rows_of(tmp_path / "out") == table
    assert (
        json.loads((run / "summary.json").read_text())["state_hash"] == json.loads(brief["summary.json"])["state_hash"]
    )
