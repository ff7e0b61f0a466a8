"""Sweeps of single cells, which go in batches, and the runs that a study accepts."""

import csv
import json
import signal
import time

import pytest

CELL = 'model = "cardiac"\ntask = "cell"\npacing = { beats = 3, period = 600 }\n'
SAMPLE = '[sample]\ncount = 40\n"cell.scale.gKr" = [0.2, 2]\n"cell.scale.gCaL" = [0.5, 1.5]\n'


@pytest.fixture
def study(tmp_path):
    def write(text, case=CELL):
        (tmp_path / "cell.toml").write_text(case)
        (tmp_path / "study.toml").write_text('case = "cell.toml"\n' + text)
        return ["sweep", "study.toml", "--threads=1"]

    return write


def rows_of(file):
    return list(csv.DictReader(file.read_text().splitlines()))


def figures_of(folder):
    return {figure["title"]: figure for figure in json.loads((folder / "report.json").read_text())["figures"]}


def results_of(folder):
    return json.loads((folder / "summary.json").read_text())["results"]


@pytest.mark.parametrize(
    "design",
    [
        SAMPLE,
        '[sweep]\n"cell.model" = ["tp06", "ord"]\n"numerics.precision" = ["single", "double"]\n'
        '"pacing.amplitude" = [0, 60, 1e5]\n"cell.scale.gNaL" = [1, 2]\n"cell.initial.Na_i" = [9, -1]',
        '[sweep]\n"drug[0].concentration" = ["0 uM", "300 nM", "1 mm"]\n"pacing.beats" = [1, 2]\n'
        '[sample]\ncount = 6\n"pacing.period" = [400, 500]\n"cell.parameters.K_o" = [-2, 8]',
    ],
    ids=["sample", "grid", "both"],
)
def test_a_population_has_the_table_of_its_single_runs(vivace, study, tmp_path, design):
    case = CELL + '[[drug]]\nname = "x"\nconcentration = 0\nblock.gKr.ic50 = 1'
    vivace(*study(design, case), "--out=batched")
    vivace(*study('keep = "results"\n' + design, case), "--out=alone")
    assert not (tmp_path / "batched/runs").exists() and (tmp_path / "alone/runs").exists()
    assert rows_of(tmp_path / "batched/sweep.csv") == rows_of(tmp_path / "alone/sweep.csv")
    assert results_of(tmp_path / "batched")["finished"] >= 12


def test_a_variant_that_needs_the_fixed_step_runs_alone_in_its_batch(vivace, study, tmp_path):
    design = f"[sweep]\nnumerics = [{{}}, {{ method = 'lrl' }}]\npacing.amplitude = {list(range(50, 67))}"
    case = CELL.replace("beats = 3", "beats = 1")
    vivace(*study(design, case), "--out=batched")
    vivace(*study('keep = "results"\n' + design, case), "--out=alone")
    assert not (tmp_path / "batched/runs").exists()
    assert rows_of(tmp_path / "batched/sweep.csv") == rows_of(tmp_path / "alone/sweep.csv")


def test_a_population_is_the_same_under_mpi_and_on_ray(vivace, offline, study, tmp_path):
    vivace.require_mpi()
    vivace(*study(SAMPLE), "--out=local")
    vivace(*study(SAMPLE), "--out=mpi", ranks=3)
    offline(*study(SAMPLE), "--out=ray", "--ray")
    assert len({(tmp_path / name / "sweep.csv").read_text() for name in ["local", "mpi", "ray"]}) == 1


@pytest.mark.parametrize("precision", ["single", "double"])
def test_a_population_is_the_same_on_a_gpu(vivace, study, tmp_path, precision):
    vivace.require_gpu()
    command = [*study(SAMPLE.replace("40", "3000")), f"--set=numerics.precision={precision}"]
    for device in ["cpu", "cuda"]:
        vivace(*command, "--out", device, "--device", device)
    assert rows_of(tmp_path / "cuda/sweep.csv") == rows_of(tmp_path / "cpu/sweep.csv")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_population_repeats_no_finished_batch(vivace, study, tmp_path, number):
    case = CELL.replace("beats = 3, period = 600", "beats = 1, period = 12")
    command = study(SAMPLE.replace("40", "30000"), case)
    vivace(*command, "--out=unbroken")
    process = vivace.start(*command, "--out=out")
    first = tmp_path / "out/batches/000000.cbor"
    while not first.exists():
        assert process.poll() is None
        time.sleep(0.001)
    process.send_signal(number)
    process.communicate()
    assert process.returncode == (75 if number == signal.SIGINT else -number)
    written = first.stat().st_mtime_ns
    vivace(*command, "--out=out", "--resume")
    assert (tmp_path / "out/sweep.csv").read_text() == (tmp_path / "unbroken/sweep.csv").read_text()
    size = {
        name: sum(file.stat().st_size for file in tmp_path.glob(f"{name}/batches/*")) for name in ["out", "unbroken"]
    }
    assert first.stat().st_mtime_ns == written and size["out"] < 1.02 * size["unbroken"]

    first.write_bytes(first.read_bytes()[:1000])
    vivace(*command, "--out=out", "--resume")
    assert (tmp_path / "out/sweep.csv").read_text() == (tmp_path / "unbroken/sweep.csv").read_text()
    vivace(*study("sweep.seed = [1]", case), "--out=out", "--force")
    assert not (tmp_path / "out/batches").exists()


@pytest.mark.parametrize("count", [20, 600])
def test_runs_are_accepted_by_their_results_and_their_traces_overlaid(vivace, study, tmp_path, count):
    design = SAMPLE.replace("40", str(count))
    vivace(*study(design + '[accept]\napd90 = ["0.28 s", 310]\nstate.V = { high = -80 }'), "--out=out")
    rows = rows_of(tmp_path / "out/sweep.csv")
    within = [row for row in rows if 280 <= float(row["apd90"]) <= 310]
    assert 3 < len(within) < count - 3 and within == [row for row in rows if row["accepted"] == "1"]
    assert rows_of(tmp_path / "out/accepted.csv") == within and results_of(tmp_path / "out")["accepted"] == len(within)

    accepted, rejected = figures_of(tmp_path / "out")["Traces of voltage (mV)"]["curves"]
    assert accepted["x"].count(None) == min(len(within), 48) and rejected["name"] == "Rejected"
    ends = [x for x, y in zip(accepted["x"], accepted["y"], strict=True) if x and x > 20 and -72 < y < -60]
    assert ends and min(ends) > 275 and max(ends) < 325

    assert 'did you mean "apd90"' in vivace(*study(design + "[accept]\napd9 = [1, 2]"), "--out=out", "--resume").err
    vivace(*study(design), "--out=out", "--resume")
    assert not (tmp_path / "out/accepted.csv").exists() and "accepted" not in rows_of(tmp_path / "out/sweep.csv")[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SAMPLE + "[accept]\napd90 = 300", "study.toml:7: accept.apd90 must be a range"),
        (SAMPLE + "[accept]\napd90 = [300, 200]", "empty range"),
        (SAMPLE + '[accept]\napd90 = ["1 mV", 200]', "expected a time"),
        (SAMPLE + "[accept]", "names no result"),
        (SAMPLE + "[acept]\napd90 = [1, 2]", 'did you mean "accept"?'),
        ("paired = true\n" + SAMPLE, "needs both a [sweep] and a [sample]"),
        (SAMPLE.replace("40", "100000").replace("gKr", "gKx"), "gKx is not a known key"),
    ],
)
def test_a_bad_population_is_refused_before_the_first_run(vivace, study, tmp_path, text, message):
    assert message in vivace(*study(text), "--out=out", status=2).err
    assert not (tmp_path / "out").exists()


def test_the_example_ranks_its_drugs_against_each_cells_control(vivace, tmp_path):
    vivace("new", "studies/panel")
    vivace("sweep", "panel/study.toml", "--out=out", "--set=pacing.beats=10")
    assert results_of(tmp_path / "out")["ranking"]["drug[0].name"][::3] == ["herganol", "calcipine"]
    rows = rows_of(tmp_path / "out/sweep.csv")
    flags = [row["accepted"] for row in rows]
    assert flags == flags[:64] * 16 and 16 < flags[:64].count("1") < 64

    changes = [
        float(row["apd90"]) - float(rows[i % 64]["apd90"]) for i, row in enumerate(rows[:256]) if flags[i] == "1"
    ]
    table = figures_of(tmp_path / "out")["Ranking by Fall in qNet (%)"]
    assert float(table["rows"][0][2]) == pytest.approx(sum(changes) / len(changes), rel=1e-3)
