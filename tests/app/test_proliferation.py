"""The proliferation model, as people use it."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from cytometer import write_fcs

EXAMPLES = Path(__file__).parents[2] / "examples/proliferation"
FIT, SIMULATE, PEAKS = (EXAMPLES / name / "case.toml" for name in ("fit", "simulate", "peaks"))


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


QUICK = settings("fit.bootstrap=0", "fit.profile=false")


@pytest.fixture
def cases(shared):
    return shared / "cases/proliferation"


@pytest.fixture
def aml(shared):
    return lambda name: shared / f"data/proliferation/aml/AML9_Exp3_{name}_GFPpos.txt"


def estimate(candidate, name):
    return next(entry for entry in candidate["estimates"] if entry["name"] == name)


def cycles(candidate, *names):
    return [candidate["populations"][name][key] for name in names for key in ("share", "mean", "sd")]


def test_marrow_fits_reach_the_least_hellinger_distances(vivace, cases):
    results = vivace.run(cases / "fit.toml", *QUICK)["results"]
    found = results["candidates"]
    assert results["ranking"] == ["SFQ", "SF", "PQ", "P"]
    assert [fit["procell_distance"] for fit in found.values()] == approx([11.537, 12.209, 16.131, 18.238], abs=0.005)
    assert cycles(found["P"], "proliferating") == approx([1, 46.01, 29.40], rel=0.01)
    assert cycles(found["PQ"], "proliferating") == approx([0.883, 46.07, 27.19], rel=0.01)
    assert cycles(found["SFQ"], "slow", "fast") == approx([0.465, 63.0, 37.3, 0.484, 41.8, 15.7], rel=0.02)
    assert found["SFQ"]["at_bound"] == ["slow.mean"]


def test_spleen_fits_reach_the_least_hellinger_distances(vivace, cases, aml):
    files = settings(f"initial.file={aml('t10d_UT2_SPL')}", f"sample[0].file={aml('t10d_DOX2_SPL')}")
    found = vivace.run(cases / "fit.toml", *QUICK, *files)["results"]["candidates"]
    assert [found[name]["procell_distance"] for name in ("PQ", "SF", "SFQ")] == approx(
        [11.816, 10.446, 9.071], abs=0.005
    )
    assert cycles(found["SF"], "slow", "fast") == approx([0.469, 170.2, 40, 0.531, 51.8, 30], rel=0.01)


def test_deviance_fits_allow_for_overdispersion(vivace, cases):
    results = vivace.run(cases / "fit.toml", *settings("fit.objective=deviance", "fit.scale_sd=0"))["results"]
    assert [fit["deviance"] for fit in results["candidates"].values()] == approx(
        [1064.9, 1247.1, 2078.3, 3102.6], abs=0.5
    )
    assert results["dispersion"] == approx(11.70, abs=0.01)
    share = estimate(results["candidates"]["SFQ"], "quiescent.share")
    assert [share["value"], *share["profile"]] == approx([0.054, 0.017, 0.111], abs=0.003)
    assert share["bootstrap"] == approx(share["profile"], abs=0.035)
    assert any(entry["tied_to"] for entry in results["candidates"]["SFQ"]["estimates"])


@pytest.mark.parametrize(
    ("law", "times", "deviance"), [("gamma", 1, 1019.3), ("lognormal", 1, 1013.6), ("normal", 2, 1422.2)]
)
def test_other_laws_and_several_times(vivace, cases, aml, law, times, deviance):
    changes = settings("fit.objective=deviance", "fit.candidates=SFQ", "fit.swarms=2", f"fit.law={law}")
    changes += settings("fit.scale_sd=0")
    later = f"sample[1]={{time=504, file='{aml('t21d_DOX_BM')}', held_out={'false' if times == 2 else 'true'}}}"
    fit = vivace.run(cases / "fit.toml", *QUICK, *changes, *settings(later))["results"]["candidates"]["SFQ"]
    assert fit["deviance"] == approx(deviance, abs=0.5)
    assert fit["samples"][1]["observed_cells"] == 1212


def test_replicate_animals_give_a_range(vivace, cases, aml):
    starts = [str(aml(f"t10d_UT{i}_BM")) for i in (1, 2, 3)]
    ends = [f"sample[{i}]={{time=240, file='{aml(f't10d_DOX{i + 1}_BM')}'}}" for i in range(3)]
    changes = settings(f"initial.file={starts}", *ends, "fit.candidates=SFQ", "fit.swarms=2")
    fit = vivace.run(cases / "fit.toml", *QUICK, *changes)["results"]["candidates"]["SFQ"]
    assert estimate(fit, "quiescent.share")["pairs"] == approx([0.05, 0.12], abs=0.01)


def test_the_example_recovers_what_made_its_data(vivace):
    results = vivace.run(FIT)["results"]
    assert results["best"] == "SFQ"
    for name, truth in {"quiescent.share": 0.15, "slow.mean": 90, "fast.mean": 40}.items():
        low, high = estimate(results["candidates"]["SFQ"], name)["profile"]
        assert low < truth < high


def test_an_own_candidate_with_a_free_label_and_an_idle_parameter(vivace):
    populations = """[{name='resting', share=0.15}, {name='slow', cycle={mean={min=60,max=200,scale='log'}, sd=25}},
        {name='fast', cycle={mean=40, sd=10}}, {name='none', share=0, cycle={mean={min=9,max=99}, sd=5}}]"""
    changes = settings(f"candidate[0]={{name='mine', population={populations}}}", "fit.candidates=[]", "fit.swarms=1",
                       "fit.particles=10", "fit.iterations=20", "label.ratio={min=0.45,max=0.55}")  # fmt: skip
    fit = vivace.run(FIT, *QUICK, *changes)["results"]["candidates"]["mine"]
    assert fit["label"]["ratio"] == approx(0.5, abs=0.005)
    assert fit["populations"]["slow"]["mean"] == approx(90, rel=0.05)
    assert fit["not_identifiable"] == ["none.mean"]


def test_a_swarm_of_simulations_comes_near_the_exact_fit(vivace):
    common = [*QUICK, *settings("fit.candidates=PQ", "fit.swarms=1", "fit.particles=12", "fit.iterations=25")]
    noisy = settings("fit.method=simulation", "fit.polish=false")
    exact = vivace.run(FIT, *common, out="exact")["results"]["candidates"]["PQ"]["deviance"]
    assert exact < vivace.run(FIT, *common, *noisy)["results"]["candidates"]["PQ"]["deviance"] < 1.3 * exact


def test_simulations_scatter_about_the_exact_mean(vivace, cases):
    sample = vivace.run(cases / "simulate.toml")["results"]["samples"][0]
    assert sample["cells"] == approx(1120070, abs=800)
    assert sample["cells_sd"] == approx(3900, rel=0.15)
    levels = np.loadtxt(vivace.folder / "out/levels-0.txt")
    first = np.loadtxt(vivace.folder / "out/replicas.csv", delimiter=",", skiprows=1)[0]
    assert levels[:, 1].sum() == levels[:, 2:].sum() == first[3]
    assert np.all(np.diff(levels[:, 0]) > 0)


@pytest.mark.parametrize(
    ("case", "changes"),
    [
        (SIMULATE, ["replicas=1", "founders=2e7"]),
        (SIMULATE, ["replicas=700"]),
        (FIT, ["fit.swarms=2", "fit.iterations=20", "fit.bootstrap=10", "fit.candidates=['PQ','SF']"]),
        (PEAKS, []),
    ],
)
def test_threads_ranks_and_a_stop_change_nothing(vivace, case, changes):
    changes = [*settings(*changes), "--device", "cpu"]
    whole = vivace.run(case, *changes, "--threads", 2, out="whole")
    vivace.require_mpi()
    assert vivace.run(case, *changes, "--threads", 1, "--max-time", 0, status=75)["status"] == "stopped"
    rest = vivace.run(case, *changes, "--threads", 1, "--resume", ranks=3)
    assert (rest["state_hash"], rest["results"]) == (whole["state_hash"], whole["results"])
    stored, given = vivace("check", "whole/case.toml").out, vivace("check", case, *changes).out
    assert stored.replace(str(vivace.folder / "whole/inputs"), str(case.parent)) == given  # it names its own copies


@pytest.mark.parametrize(
    ("dye", "background", "expected"),
    [
        ("CFSE", 170, [61.9, 1.138, 1.838, 0.495]),
        ("CTV", 270, [64.1, 1.179, 1.840, 0.495]),
        ("CPD", 60, [58.7, 1.087, 1.852, 0.543]),
    ],
)
def test_peaks_of_three_dyes(vivace, cases, shared, dye, background, expected):
    file = shared / f"data/proliferation/dye/quah2012_{dye.lower()}.fcs"
    changes = settings(f"channel={dye}", f"background={background}", f"sample[0].file={file}")
    results = vivace.run(cases / "peaks.toml", *changes)["results"]
    keys = ("percent_divided", "division_index", "proliferation_index", "ratio")
    assert [results[key] for key in keys] == approx(expected, rel=0.02)


@pytest.fixture
def events(vivace):
    """A case that only counts the events of an FCS file, and their two scatter channels."""
    x, y = (10 ** np.random.default_rng(1).uniform(0, 4, (2, 3000))).astype("f4").astype(float)
    write_fcs(vivace.folder / "a.fcs", {"FSC": x, "SSC": y, "B1": x + 50, "B2": y}, {"B1": "GFP", "B2": "GFP"})
    (vivace.folder / "case.toml").write_text(
        "model = 'proliferation'\nchannel = 'b1'\ninitial.file = 'a.fcs'\n"
        "sample = [{ time = 100 }]\npopulation = [{ name = 'all', share = 1 }]\n"
    )
    return x, y


@pytest.mark.parametrize(
    ("axes", "plot"), [("linear", lambda v: v), ("log", np.log), ("asinh", lambda v: np.arcsinh(v / 150))]
)
def test_gates_nest_on_any_axes(vivace, events, axes, plot):
    x, y = events
    triangle = f"gate[1]={{channels=['FSC','SSC'], polygon=[[2,2],[5000,2],[2,5000]], axes='{axes}'}}"
    summary = vivace.run("case.toml", *settings("gate[0]={channels='FSC', min=30}", triangle))
    kept = (x >= 30) & (y > 2) & (plot(x) + plot(y) < plot(2) + plot(5000))
    assert summary["results"]["samples"][0]["cells"] == kept.sum()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["channel=RFP"], r'no channel "RFP".*"1"  FSC.*"4"  B2 \(GFP\)'),
        (["channel=GFP"], r'has 2 channels "GFP".*"3"  B1.*"4"  B2'),
        (["initial.file=cut.fcs"], "cut.fcs is truncated"),
        (["compensate=true"], "no spillover matrix"),
        (["gate[0]={channels='SSC', min=1e6}"], r"gate\[0\] on SSC keeps none of the 3000 events"),
        (["population[0].share=0.9"], "shares that sum to 0.9;"),
        (["population[0].cycle={mean='30 min', sd=0.1}"], "absurdly many divisions"),
        (["task=simulate", "population[0].cycle={mean=3, sd=0.5}"], r"would take \S+ divisions"),
        (["threshold=1e6"], "leaves no cell"),
        (["initial.file=top.txt"], 'top.txt:2: the row above, "n/a" and "5", is neither'),
        (["initial.file=bad.txt"], "bad.txt:2: the count -1 is negative"),
    ],
)
def test_bad_input_is_refused_with_its_cause(vivace, events, changes, message):
    (vivace.folder / "cut.fcs").write_bytes((vivace.folder / "a.fcs").read_bytes()[:-100])
    (vivace.folder / "top.txt").write_text("n/a\t5\n2\t1\n3\t1\n")
    (vivace.folder / "bad.txt").write_text("1\t5\n2\t-1\n")
    assert re.search(message, vivace("run", "case.toml", "--out", "out", *settings(*changes), status=2).err, re.S)
    assert not (vivace.folder / "out").exists()


def test_a_histogram_gives_one_result_however_it_was_saved(vivace):
    rows = [line.split("\t") for line in (SIMULATE.parent / "day0.txt").read_text().splitlines() if line[0].isdigit()]
    german = "Maus 3, Tag 0\r\n\r\nGFP;Anzahl\r\n" + "".join(f"{x.replace('.', ',')};{n}\r\n;\r\n" for x, n in rows)
    quoted = '\ufeff"Count","GFP"\n' + "".join(f'"{n}","{x}"\n' for x, n in reversed(rows))
    clean = vivace.run(SIMULATE, *settings("replicas=2"))["results"]
    for text in (german, quoted):
        (file := vivace.folder / "saved.csv").write_text(text, newline="")
        assert vivace.run(SIMULATE, "--force", *settings("replicas=2", f"initial.file={file}"))["results"] == clean


@pytest.mark.parametrize(
    ("project", "distance"), [("model2", 16.187), ("model3", 11.774), ("model3_python3", 11.774), ("model4", 12.820)]
)
def test_procell_projects_are_imported(vivace, shared, aml, project, distance):
    for file in (
        shared / f"data/proliferation/procell_projects/{project}.prc",
        *map(aml, ["t10d_UT1_BM", "t10d_DOX3_BM", "t21d_DOX_BM"]),
    ):
        (vivace.folder / file.name).symlink_to(file)
    vivace("import", f"{project}.prc", "--out", "case.toml")
    assert "already exists" in vivace("import", f"{project}.prc", "--out", "case.toml", status=2).err
    assert vivace.run("case.toml")["results"]["samples"][0]["procell_distance"] == approx(distance, abs=0.005)
    vivace("import", f"{project}.prc", "--out", "fit.toml", *settings("task=fit", "fit.swarms=2"))
    assert vivace.run("fit.toml", *QUICK, out="fit")["results"]["candidates"]["imported"]["procell_distance"] < distance


def test_a_types_file_is_imported(vivace):
    (vivace.folder / "types.txt").write_text("0.25 -1 -1\n0.75 48.5 10\n")
    (vivace.folder / "start.txt").write_text("1 0\n2.5 3\n100 7\n")
    text = vivace("import", "types.txt", *settings("initial.file=start.txt", "sample[0].time=10")).out
    case = tomllib.loads(text)
    assert (case["start"], case["threshold"], case["population"][1]["cycle"]["mean"]) == ("procell", 2.5, 48.5)
    (vivace.folder / "case.toml").write_text(text)
    assert vivace.run("case.toml")["results"]["samples"][0]["cells"] == 10


def test_inspect_lists_channels(vivace, events):
    facts = json.loads(vivace("inspect", "a.fcs", "--json").out)
    assert (facts["events"], facts["channels"]["3"]["stain"]) == (3000, "GFP")


def test_inspect_shows_every_data_set(vivace, shared):
    facts = json.loads(vivace("inspect", shared / "data/proliferation/fcs/coulter_fc500.lmd", "--json").out)
    assert facts["data_sets"]["2"]["events"] == facts["events"] > 0
