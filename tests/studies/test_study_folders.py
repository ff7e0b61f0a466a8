"""A study is one piece of work, whatever happens around it."""

import csv
import json
import resource
import shutil
import time

import pytest

CASE = """model = "receptors"
preset = "tnf-2012"
membrane.size = [80, 80]
time.end = 2
start.file = "points.csv"
"""
POINTS = "species,x_nm,y_nm\ndimer,10,10\nligand,17,10\n"
TUMOR = """model = "tumor"
grid = { cells = 32, low = "mirror" }
time.end = 1
initial.box = { center = 0, half = 0.3 }
"""
SHORT_FIT = 'case = "tumor.toml"\nsearch = { particles = 2, iterations = 0, polish = 0 }\ndata.file = "m.csv"\n'
ONE = ("--threads=1", "--device=cpu")


@pytest.fixture
def sweep(tmp_path):
    (tmp_path / "case.toml").write_text(CASE)
    (tmp_path / "points.csv").write_text(POINTS)
    (tmp_path / "study.toml").write_text('case = "case.toml"\nsweep.seed = [1, 2, 3, 4]')
    return "sweep", "study.toml", "--out=out", *ONE


def rows_of(file):
    return list(csv.DictReader(file.read_text().splitlines()))


def test_edits_while_it_runs_reach_no_run(vivace, sweep, tmp_path):
    study = vivace.start(*sweep)
    while not (tmp_path / "out/runs").exists():
        assert study.poll() is None
        time.sleep(0.001)
    (tmp_path / "case.toml").write_text("no longer a case")
    (tmp_path / "points.csv").unlink()
    study.communicate()
    assert [row["counts.ligand"] for row in rows_of(tmp_path / "out/sweep.csv")] == ["1"] * 4
    assert str(tmp_path) not in (tmp_path / "out/report.html").read_text()
    vivace("sweep", "out/inputs/study.toml", "--out=again", *ONE)
    assert (tmp_path / "again/sweep.csv").read_text() == (tmp_path / "out/sweep.csv").read_text()


@pytest.mark.parametrize("has_snapshot", [True, False])
def test_later_runs_keep_the_defaults_that_it_began_with(vivace, sweep, tmp_path, has_snapshot):
    vivace(*sweep)
    shutil.rmtree(tmp_path / "out/runs/0003")
    snapshot = tmp_path / "out/snapshot.json"
    snapshot.write_text(snapshot.read_text().replace('"labeled": 0.6', '"labeled": 0.25'))
    if not has_snapshot:  # as version 0.1 left it
        snapshot.unlink()
        for file in tmp_path.glob("out/runs/*/case.toml"):
            file.write_text(file.read_text().replace("labeled = 0.6", "labeled = 0.25"))
    vivace(*sweep, "--resume")
    assert "labeled = 0.25" in (tmp_path / "out/runs/0003/case.toml").read_text()


def test_a_run_without_its_report_has_still_finished(vivace, sweep, tmp_path):
    study = tmp_path / sweep[1]
    study.write_text('keep = "folders"\n' + study.read_text())
    vivace(*sweep)
    for name in ("report.html", "report.json"):
        (tmp_path / "out/runs/0001" / name).unlink()
    vivace(*sweep, "--resume")
    assert not (tmp_path / "out/runs/0001/report.html").exists()


def test_force_removes_only_its_own_runs(vivace, sweep, tmp_path):
    vivace(*sweep)
    vivace.run("case.toml", *ONE, out="out/runs/mine")
    assert "would replace" in vivace("run", "out/runs/0000/case.toml", "--out=out", "--force", status=2).err
    (tmp_path / "study.toml").write_text('case = "case.toml"\nsweep.seed = [1]')
    vivace(*sweep, "--force")
    assert sorted(run.name for run in (tmp_path / "out/runs").iterdir()) == ["0000", "mine"]
    vivace.run("case.toml", *ONE, out="out/runs/2027-1")
    assert "did not make it" in vivace(*sweep, "--force", status=2).err
    assert len(list(tmp_path.glob("out/runs/*/summary.json"))) == 3


def test_a_shortage_of_memory_is_not_held_against_the_values(vivace, tmp_path):
    def with_little_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    (tmp_path / "tumor.toml").write_text(
        'model = "agents"\ntime.end = 1\ndomain = { min = [0, 0, 0], max = [40, 400, 400] }\n'
        "substance.a.diffusion = 1\ncells.random_box.count = 1\n[type.a]"
    )
    (tmp_path / "m.csv").write_text("time,cells\n0.01,1\n")
    fit = "seed = 2\n" + SHORT_FIT.replace("particles = 2", "particles = 6")
    (tmp_path / "study.toml").write_text(fit + 'fit."domain.max[0]" = { low = 1, high = 1e7, log = true }')
    warnings = vivace("calibrate", "study.toml", "--out=out", *ONE, preexec_fn=with_little_memory).err
    assert "too little memory" in warnings and "memory" not in (tmp_path / "out/trials.json").read_text()


def test_headings_units_are_converted_and_no_column_is_dropped_in_silence(vivace, tmp_path):
    (tmp_path / "tumor.toml").write_text(TUMOR)
    (tmp_path / "m.csv").write_text("Time (h),Viable [cm],radius_axis_um,weight\n12,0.035,400,1\n")
    (tmp_path / "study.toml").write_text(SHORT_FIT + 'fit."growth.mitosis" = [0.1, 1]')
    coarse = "--set=grid.spacing=0.05", "--set=interface.tumor_width=0.02"
    warnings = vivace("calibrate", "study.toml", "--out=out", *ONE, *coarse).err
    assert '"weight"' in warnings and "in the best run for m.csv: " in warnings  # whose grid is too coarse
    measured = {row["quantity"]: float(row["measured"]) for row in rows_of(tmp_path / "out/comparison.csv")}
    assert measured == pytest.approx({"viable": 0.35, "radius_axis": 0.4})
    assert "would replace" in vivace("run", "out/best.toml", "--out=out", "--force", status=2).err
    for heading in ("viable (mm^3)", "energy (J)"):
        (tmp_path / "m.csv").write_text(f"time,{heading}\n0.5,1\n")
        assert "cannot be converted" in vivace("calibrate", "study.toml", "--out=other", status=2).err


@pytest.mark.parametrize("heading", ["Time (hrs)", "time_hrs", "Hrs", "Time [mins]", "Time (secs)"])
def test_a_heading_may_abbreviate_its_unit_of_time(vivace, tmp_path, heading):
    (tmp_path / "tumor.toml").write_text(TUMOR)
    (tmp_path / "study.toml").write_text(SHORT_FIT + 'fit."growth.mitosis" = [0.1, 1]')
    number = 360 if "mins" in heading else 21600 if "secs" in heading else 6
    (tmp_path / "m.csv").write_text(f"{heading},viable\n{number},0.35\n")
    vivace("calibrate", "study.toml", "--out=out", *ONE)
    assert float(rows_of(tmp_path / "out/runs/0000/series.csv")[-1]["time"]) == 0.25
    (tmp_path / "m.csv").write_text("Time (Std),viable\n6,0.35\n")
    assert 'the heading "Time (Std)"' in vivace("calibrate", "study.toml", "--out=other", status=2).err


def as_of_revision_0(run):
    """With a result that today's solver would not give."""
    summary = json.loads((run / "summary.json").read_text())
    del summary["provenance"]["revision"]
    summary["results"]["viable"] = 99
    (run / "summary.json").write_text(json.dumps(summary))


def test_a_sweep_does_again_the_runs_of_another_revision(vivace, tmp_path):
    (tmp_path / "tumor.toml").write_text(TUMOR)
    (tmp_path / "study.toml").write_text('case = "tumor.toml"\nsweep."growth.mitosis" = [0.4, 0.5]')
    vivace("sweep", "study.toml", "--out=out", *ONE)
    table = (tmp_path / "out/sweep.csv").read_text()
    as_of_revision_0(tmp_path / "out/runs/0001")
    assert "1 of the stored runs" in vivace("sweep", "study.toml", "--out=out", "--resume", *ONE).err
    assert (tmp_path / "out/sweep.csv").read_text() == table
    assert "stored runs" not in vivace("sweep", "study.toml", "--out=out", "--resume", *ONE).err


def test_a_calibration_does_again_the_trials_of_another_revision(vivace, tmp_path):
    (tmp_path / "tumor.toml").write_text(TUMOR)
    (tmp_path / "m.csv").write_text("time,viable\n0.25,0.35\n")
    (tmp_path / "study.toml").write_text(SHORT_FIT + 'fit."growth.mitosis" = [0.1, 1]')
    vivace("calibrate", "study.toml", "--out=out", *ONE)
    files = [tmp_path / "out" / name for name in ("trials.json", "comparison.csv", "best.toml")]
    fresh = [file.read_text() for file in files]
    files[0].write_text(json.dumps({"0 " + name.split()[1]: [99] for name in json.loads(fresh[0])}))
    as_of_revision_0(tmp_path / "out/runs/0000")
    assert "of the stored trials" in vivace("calibrate", "study.toml", "--out=out", "--resume", *ONE).err
    assert [file.read_text() for file in files] == fresh
