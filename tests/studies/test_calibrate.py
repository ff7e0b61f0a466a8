"""`vivace calibrate` finds known values again."""

import json
import tomllib

import numpy as np
import pytest

TUMOR = """model = "tumor"
grid = { cells = 32, low = "mirror" }
time.end = 4
initial.box = { center = 0, half = 0.3 }
output.every = 0.25
"""
FIT = """case = "tumor.toml"
search = { particles = 4, iterations = 1 }
[fit]
"growth.mitosis" = [0.1, 1.5]
"growth.apoptosis" = { low = "0.001/h", high = "1/day", log = true }
"""


def calibrate(vivace, text, *arguments, out="out", **options):
    (vivace.folder / "study.toml").write_text(text)
    vivace("calibrate", "study.toml", "--out", out, *arguments, **options)
    return json.loads((vivace.folder / out / "summary.json").read_text())


@pytest.fixture
def measured(vivace, tmp_path):
    """Rows of hours, viable and dead lengths, with 3% of noise."""
    (tmp_path / "tumor.toml").write_text(TUMOR)
    vivace.run("tumor.toml", "--set=growth={mitosis=0.8,apoptosis=0.24}", out="truth")
    series = np.genfromtxt(tmp_path / "truth/series.csv", delimiter=",", names=True)[1:]
    noise = 1 + 0.03 * np.random.default_rng(5).standard_normal((2, len(series)))
    return np.column_stack([24 * series["time"], series["viable"] * noise[0], series["dead"] * noise[1]])


def test_known_values_come_back_from_noisy_data(vivace, measured, tmp_path):
    lines = [
        "Run of 3 May",
        "",
        "Time;Viable;DEAD;note",
        "h;mm;[mm];",
        *(";".join(map(str, row)).replace(".", ",") + ";ok" for row in measured),
    ]
    (tmp_path / "data.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    study = FIT + '[[data]]\nfile = "data.csv"'
    summary = calibrate(vivace, study)
    estimates = summary["results"]["estimates"]
    for key, truth in {"growth.mitosis": 0.8, "growth.apoptosis": 0.01}.items():
        low, high = estimates[key]["interval"]
        assert 0.85 * truth < low < truth < high < 1.15 * truth and estimates[key]["identifiable"]
    assert summary["results"]["data"][0]["errors"]["viable"]["relative_error"] == pytest.approx(0.03, abs=0.012)
    assert (
        tomllib.loads((tmp_path / "out/best.toml").read_text())["growth"]["mitosis"]
        == estimates["growth.mitosis"]["value"]
    )
    best = json.loads((tmp_path / "out/runs/0000/summary.json").read_text())
    assert vivace.run("out/best.toml", out="again")["state_hash"] == best["state_hash"]

    # Cut back to its first trials, it goes on to the same end, also on two ranks.
    vivace.require_mpi()
    trials = json.loads((tmp_path / "out/trials.json").read_text())
    (tmp_path / "out/trials.json").write_text(json.dumps(dict(list(trials.items())[:-6])))
    assert calibrate(vivace, study, "--resume", ranks=2)["results"] == summary["results"]
    assert calibrate(vivace, study, "--resume", "--max-time=60")["state_hash"] == summary["state_hash"]


def test_results_are_fitted_under_conditions_and_an_idle_key_is_flagged(vivace, tmp_path):
    cell = """model = "cardiac"
        task = "cell"
        pacing.beats = 1
        drug = [{ name = "d", concentration = 0, block.gKr.ic50 = 0.05 }]"""
    (tmp_path / "cell.toml").write_text(cell)
    rows = [
        (dose, vivace.run("cell.toml", "--force", f"--set=drug[0].concentration={dose} nM")["results"]["apd90"])
        for dose in (30, 200)
    ]
    (tmp_path / "apd.csv").write_text("dose (nM),apd90,sd\n" + "".join(f"{dose},{apd},0.5\n" for dose, apd in rows))
    study = """case = "cell.toml"
        search = { particles = 3, iterations = 0, polish = 5 }
        fit = { "drug[0].block.gKr.ic50" = { low = 0.005, high = 1, log = true }, "drug[0].ec50" = [1, 2] }
        data = { file = "apd.csv", conditions = { "drug[0].concentration" = "dose" } }"""
    block, idle = calibrate(vivace, study, out="fitted")["results"]["estimates"].values()
    assert block["value"] == pytest.approx(0.05, rel=0.02) and block["interval"][1] < 0.06
    assert block["identifiable"] and not idle["identifiable"]


def test_a_tumor_is_fitted_to_a_later_segmentation(vivace, tmp_path):
    vivace("new", "tumor/segmentation", "scan")
    coarse = [
        "grid={spacing=3,cells=[20,20,20]}",
        "interface={tumor_width=1.5,matrix_width=1.5}",
        "radiation.fractions=[]",
        "time.step=2",
    ]
    coarse = [f"--set={setting}" for setting in coarse]
    vivace.run(
        "scan/case.toml",
        *coarse,
        "--set=growth.mitosis=0.08",
        "--set=time.end=12",
        "--set=output.every=12",
        out="truth",
    )
    study = """case = "scan/case.toml"
        search = { particles = 3, iterations = 0, polish = 4 }
        fit.growth.mitosis = [0, 0.2]
        scan = { image = "truth/segmentation.nii.gz", labels = [1, 2], time = "12 days" }"""
    results = calibrate(vivace, study, *coarse)["results"]
    assert results["estimates"]["growth.mitosis"]["value"] == pytest.approx(0.08, rel=0.1)
    assert results["data"][0]["dice"] > 0.98


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (FIT + '[[data]]\nfile = "data.csv"', "no column of"),
        (FIT + '[[data]]\nfile = "data.csv"\ncolumns.viabel = "size"', 'did you mean "viable"?'),
        (FIT + '[[data]]\nfile = "data.csv"\ncolumns.viable = "volume"', 'has no column "volume"'),
        (FIT + '[[data]]\nfile = "data.csv"\nwhere.size = 7', "in a row that `where` allows"),
        (FIT + '"growth.lysys" = [0, 1]\n[[data]]\nfile = "data.csv"', 'did you mean "lysis"?'),
        (FIT + '"growth.lysis" = [1, 0]\n[[data]]\nfile = "data.csv"', "empty range"),
        (FIT + '[[data]]\nfile = "untimed.csv"', 'its column "Zeit" varies'),
        (FIT, "data is missing"),
    ],
    ids=range(8),
)
def test_a_bad_study_is_refused_with_nothing_written(vivace, tmp_path, study, message):
    for name, text in {"tumor.toml": TUMOR, "study.toml": study, "data.csv": "time,size\n1,0.5\n2,0.6\n"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "untimed.csv").write_text("Zeit,viable\n1,0.5\n2,0.6\n")
    assert message in vivace("calibrate", "study.toml", "--out", "out", status=2).err
    assert not (tmp_path / "out").exists()


def test_the_example_stops_and_resumes_and_predicts_what_was_held_out(vivace):
    vivace("new", "studies/growth")
    command = ["calibrate", "growth/study.toml", "--out", "out"]
    assert "Stopped after" in vivace(*command, "--max-time=1", status=75).out
    vivace(*command, "--resume")
    results = json.loads((vivace.folder / "out/summary.json").read_text())["results"]
    assert [estimate["value"] for estimate in results["estimates"].values()] == pytest.approx([0.7, 0.2], rel=0.2)
    assert results["data"][1]["held_out"] and results["data"][1]["errors"]["viable"]["relative_error"] < 0.05
