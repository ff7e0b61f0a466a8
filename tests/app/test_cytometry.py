"""Peaks, scales and plates, on measurements whose true values are known."""

import csv

import numpy as np
import pytest
from pytest import approx

from cytometer import FOUNDERS, dyed, founders_after, write_fcs

PEAKS = "model = 'proliferation'\ntask = 'peaks'\nchannel = 'dye'\ninitial.file = 'control.fcs'\nstarts = 12\n"
FIT = """model = "proliferation"
task = "fit"
channel = "dye"
start = "uniform"
threshold = 100
initial.file = "control.fcs"
sample = [{ time = 168, file = "0.fcs" }]
fit = { candidates = "PQ", swarms = 1, particles = 20, iterations = 30, bootstrap = 0 }
"""
COUNT = "model = 'proliferation'\nsample = [{ time = 1 }]\npopulation = [{ name = 'all', share = 1 }]\n"
WEEK = founders_after(168)


def run(vivace, case, *settings, **options):
    (vivace.folder / "case.toml").write_text(case)
    return vivace.run("case.toml", "--force", "--threads=1", *(f"--set={setting}" for setting in settings), **options)


def measure(vivace, case, control, samples, *settings, keywords=(None, None)):
    write_fcs(vivace.folder / "control.fcs", {"dye": control}, keywords=keywords[0])
    for number, sample in enumerate(samples):
        write_fcs(vivace.folder / f"{number}.fcs", {"dye": sample}, keywords=keywords[1])
    if case == PEAKS:
        case += "".join(f"[[sample]]\nfile = '{number}.fcs'\n" for number in range(len(samples)))
    return run(vivace, case, *settings)


def warns(summary, words):
    return any(words in warning for warning in summary["warnings"])


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def cycle_of(summary):
    estimates = summary["results"]["candidates"]["PQ"]["estimates"]
    return next(estimate for estimate in estimates if estimate["name"] == "proliferating.mean")


@pytest.mark.parametrize("tubes", [4, pytest.param(40, marks=pytest.mark.slow)])
def test_a_wide_peak_that_has_not_moved_has_not_divided(vivace, tubes, record_property):
    random = np.random.default_rng(1)
    found = [measure(vivace, PEAKS, dyed(random, 0.22), [dyed(random, 0.22)]) for _ in range(tubes)]
    most = max(summary["results"]["percent_divided"] for summary in found)
    record_property("most", float(most))
    assert most < 2
    assert all(warns(summary, "peaks are not resolved") for summary in found)


def test_a_skewed_peak_is_no_division_either(vivace):
    random = np.random.default_rng(2)
    control, sample = 3e4 * 10 ** (0.1 * random.normal(size=(2, 20_000)) - 0.15 * abs(random.normal(size=(2, 20_000))))
    assert measure(vivace, PEAKS, control, [sample])["results"]["percent_divided"] < 1


@pytest.mark.parametrize("sd", [0.06, 0.12, 0.18])
@pytest.mark.parametrize(("sets", "least"), [(3, 2), pytest.param(160, 144, marks=pytest.mark.slow)])
def test_the_indices_intervals_cover(vivace, sd, sets, least, record_property):
    random = np.random.default_rng(3)
    found = [measure(vivace, PEAKS, dyed(random, sd), [dyed(random, sd, FOUNDERS)]) for _ in range(sets)]
    for index, truth in {"percent_divided": 65, "division_index": 1.62}.items():
        intervals = np.array([summary["results"]["intervals"][index] for summary in found])
        covered = sum(holds(interval, truth) for interval in intervals)
        record_property(index, (int(covered), float(np.diff(intervals).mean())))
        assert covered >= least
        assert np.diff(intervals).mean() < 2.5 * sd * truth
    assert warns(found[0], "not resolved") == (sd > 0.15)


def glowing(random, levels, background):
    return levels + random.normal(background, 30, len(levels))


@pytest.mark.parametrize(
    ("sd", "background", "given"), [(0.12, 500, False), (0.07, 1500, False), (0.16, 200, True), (0.16, 200, False)]
)
@pytest.mark.parametrize(("sets", "least"), [(2, 1), pytest.param(40, 35, marks=pytest.mark.slow)])
def test_the_intervals_cover_with_a_background(vivace, sd, background, given, sets, least, record_property):
    random = np.random.default_rng(7)
    covered = np.zeros(3, int)
    for _ in range(sets):
        control, sample = (glowing(random, dyed(random, sd, shares), background) for shares in [(1,), FOUNDERS])
        summary = measure(vivace, PEAKS, control, [sample], *[f"background={background}"] * given)
        truths = {"percent_divided": 65, "division_index": 1.62, "proliferation_index": 1.62 / 0.65}
        covered += [holds(summary["results"]["intervals"][index], truth) for index, truth in truths.items()]
        assert warns(summary, "not resolved") or sd < 0.15
    record_property("covered", covered.tolist())
    assert covered.min() >= least


@pytest.mark.parametrize("share", [0.3, 0.6, 0.9])
@pytest.mark.parametrize(("background", "settings"), [(0, []), (100, ["background=100"]), (400, [])])
def test_unlabeled_cells_are_neither_the_anchor_nor_a_generation(vivace, share, background, settings):
    random = np.random.default_rng(8)
    stained = dyed(random, 0.07), dyed(random, 0.07, FOUNDERS, events=20_000)
    control, sample = (
        glowing(random, np.r_[levels, np.zeros(int(10_000 * share / (1 - share)))], background) for levels in stained
    )
    summary = measure(vivace, PEAKS, control, [sample], *settings)
    assert [summary["results"][index] for index in ("percent_divided", "division_index")] == approx([65, 1.62], 0.04)
    assert warns(summary, "unlabeled cells")


def test_a_faded_dye_is_followed_or_named(vivace):
    random = np.random.default_rng(4)
    control, sample = dyed(random, 0.06), dyed(random, 0.06, FOUNDERS, events=40_000)
    assert measure(vivace, PEAKS, control, [0.68 * sample])["results"]["percent_divided"] == approx(65, abs=2)
    assert warns(measure(vivace, PEAKS, control, [0.5 * sample]), "faded")
    for undivided in ("25000", "{min=2e4, max=3e4}"):
        told = measure(vivace, PEAKS, control, [0.5 * sample], f"undivided={undivided}", "ratio=0.5", "width=0.06")
        assert told["warnings"] == []
        assert [told["results"][key] for key in ("percent_divided", "ratio", "width")] == approx([65, 0.5, 0.06], 0.03)


def test_peaks_do_not_depend_on_the_unit_the_order_or_the_bins(vivace):
    random = np.random.default_rng(5)
    control, sample = dyed(random, 0.1), dyed(random, 0.1, FOUNDERS)
    usual = measure(vivace, PEAKS, control, [sample])["results"]["division_index"]
    assert measure(vivace, PEAKS, control[::-1] / 64, [sample[::-1] / 64])["results"]["division_index"] == approx(
        usual, 1e-3
    )
    assert measure(vivace, PEAKS, control, [sample], "window.bins=512")["results"]["division_index"] == approx(
        usual, 5e-3
    )
    in_channels = [10 ** (np.round(64 * np.log10(levels)) / 64) for levels in (control, sample)]
    coarse = measure(vivace, PEAKS, in_channels[0], in_channels[1:])["results"]
    assert coarse["division_index"] == approx(usual, 0.01) and coarse["dispersion"] < 1.5


def test_bad_wells_do_not_end_a_plate(vivace):
    random = np.random.default_rng(6)
    good = dyed(random, 0.06, FOUNDERS)
    alone = measure(vivace, PEAKS, dyed(random, 0.06), [good])["results"]["percent_divided"]
    write_fcs(vivace.folder / "debris.fcs", {"dye": np.full(30, 5.0)})
    write_fcs(vivace.folder / "dim.fcs", {"dye": np.full(30, 50.0)})
    (vivace.folder / "cut.fcs").write_bytes((vivace.folder / "0.fcs").read_bytes()[:500])
    bad = "{file='debris.fcs'}, {file='dim.fcs'}, {file='cut.fcs'}"
    gate = "gate=[{channels='dye', min=10}]"
    summary = run(vivace, PEAKS, gate, f"sample=[{bad}, {{file='0.fcs'}}]")
    assert [well["percent_divided"] for well in summary["results"]["samples"]] == [None, None, None, alone]
    assert all(warns(summary, f"{name}.fcs is left out") for name in ("debris", "dim", "cut"))
    with (vivace.folder / "out/indices.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [bool(row["failure"]) for row in rows] == [True, True, True, False]
    assert float(rows[3]["percent_divided_low"]) < alone < float(rows[3]["percent_divided_high"])
    assert "keeps none" in vivace("check", "case.toml", f"--set={gate}", f"--set=sample=[{bad}]", status=2).err


def test_an_empty_tube_does_not_end_a_fit(vivace):
    random = np.random.default_rng(7)
    tubes = dyed(random, 0.2), [dyed(random, 0.2, WEEK), np.full(30, 5.0)]
    summary = measure(vivace, FIT, *tubes, "sample[1]={time=168, file='1.fcs'}", "bins.max=1e6")
    assert warns(summary, "1.fcs is left out")
    assert cycle_of(summary)["value"] == approx(cycle_of(measure(vivace, FIT, *tubes, "bins.max=1e6"))["value"])


@pytest.mark.parametrize("objective", ["deviance", "hellinger"])
@pytest.mark.parametrize(("sets", "least"), [(3, 2), pytest.param(60, 53, marks=pytest.mark.slow)])
def test_a_cycles_interval_covers_when_the_tubes_drift(vivace, objective, sets, least, record_property):
    random = np.random.default_rng(8)
    found = []
    for scales in np.exp(random.normal(0, 0.03, (sets, 2))):
        tubes = scales[0] * dyed(random, 0.195), [scales[1] * dyed(random, 0.195, WEEK)]
        found.append(cycle_of(measure(vivace, FIT, *tubes, f"fit.objective={objective}", "fit.bootstrap=100")))
    for kind in ("profile", "bootstrap"):
        intervals = np.array([estimate[kind] for estimate in found])
        covered = sum(holds(interval, 55) for interval in intervals)
        record_property(kind, (int(covered), float(np.diff(intervals).mean())))
        assert covered >= least and np.diff(intervals).mean() < 6
    record_property("error", float(np.std([estimate["value"] for estimate in found])))


def test_a_scale_is_stated_or_found_after_a_change_of_voltage(vivace):
    random = np.random.default_rng(9)
    tubes = dyed(random, 0.195), [0.6 * dyed(random, 0.195, WEEK)]
    stated = cycle_of(measure(vivace, FIT, *tubes, "sample[0].scale=0.6"))
    assert stated["value"] == approx(55, abs=0.7) and np.diff(stated["profile"]) < 1.5
    changed = measure(vivace, FIT, *tubes, keywords=({"$P1V": 450}, {"$P1V": 420}))
    assert warns(changed, "voltage") and holds(cycle_of(changed)["profile"], 55)
    assert changed["results"]["candidates"]["PQ"]["samples"][0]["scale"] == approx(0.6, rel=0.1)
    assert vivace.run("out/case.toml", out="again")["results"] == changed["results"]
    assert warns(measure(vivace, FIT, *tubes), "more than an instrument drifts")


def test_events_off_the_scale_are_named(vivace):
    levels = dyed(np.random.default_rng(10), 0.1, level=3e4)
    for top, is_named in [(2**15, True), (2**16, False)]:
        write_fcs(vivace.folder / "a.fcs", {"dye": np.minimum(levels, top - 1)}, keywords={"$P1R": top})
        assert warns(run(vivace, COUNT, "initial.file=a.fcs", "channel=dye"), "off scale") == is_named


def test_a_polygon_holds_its_outline(vivace):
    write_fcs(vivace.folder / "a.fcs", {"x": [2, 12, 2, 7, 7, 2, 8, 13], "y": [2, 2, 12, 7, 2, 7, 7, 2]})
    gate = "gate=[{channels=['x','y'], polygon=[[2,2],[12,2],[2,12]]}]"
    assert run(vivace, COUNT, "initial.file=a.fcs", "channel=x", gate)["results"]["samples"][0]["founders"] == 6


def test_unstained_cells_skip_a_markers_gate_but_not_the_scatters(vivace):
    write_fcs(vivace.folder / "a.fcs", {"FSC-A": [900] * 50, "CD8": [900] * 50, "dye": [5000] * 50})
    write_fcs(vivace.folder / "u.fcs", {"FSC-A": [900] + [9] * 9, "CD8": [9] * 10, "dye": [100] + [3000] * 9})
    gates = "gate=[{channels='FSC-A', min=500}, {channels='CD8', min=500}]"
    run(vivace, COUNT, "initial.file=a.fcs", "channel=dye", gates, "autofluorescence.file=u.fcs", "label.decay=10")
    table = np.genfromtxt(vivace.folder / "out/histograms.csv", delimiter=",", names=True)
    assert table["upper_edge"][table["model"].argmax()] == approx(100, rel=0.1)


@pytest.mark.parametrize(
    ("header", "row", "settings", "founders"),
    [
        ("", "{level}", [], 200),
        ("Object;Mean intensity (a.u.)\n", "{number};{level}", [], 200),
        ("Events,GFP\n", "{number},{level}", [], 200),
        ("id,area,GFP\n", "{number},{number},{level}", ["channel=gfp", "gate=[{channels='area', max=51}]"], 50),
        ("MFI,cell,well\n", "{level},{number},A1", [], 200),
        ("", "{number},{level}", [], "does not look like a histogram"),
        ("area,GFP\n", "{number},{level}", [], "does not look like a histogram"),
        ("GFP,Count\n", "{number},", [], "needs two columns"),
    ],
)
def test_a_table_with_a_row_for_each_cell(vivace, header, row, settings, founders):
    levels = dyed(np.random.default_rng(11), 0.1, events=200)
    rows = (row.format(number=number, level=f"{level:.2f}") + "\n" for number, level in enumerate(levels, 1))
    (vivace.folder / "cells.csv").write_text(header + "".join(rows))
    case = COUNT + "initial.file = 'cells.csv'\n"
    if isinstance(founders, int):
        assert run(vivace, case, *settings)["results"]["samples"][0]["founders"] == founders
    else:
        (vivace.folder / "case.toml").write_text(case)
        assert f"cells.csv {founders}" in vivace("check", "case.toml", status=2).err
