"""The receptors model as people use it."""

import csv
import json
import math
import tomllib
from pathlib import Path

import gsd.hoomd
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples/receptors"

PATCHY = """
model = "receptors"
replicas = 4
membrane.size = [150, 120]
time.end = 200
output = { every = 20, trajectory = ["gsd", "xyz"], frames_every = 50 }

[[species]]
name = "DR5 dimer"
count = 25
radius = 3
diffusion = 0.9
chains = 2
sites = { r = [0, 180] }

[[species]]
name = "=TRAIL, <b>"
density = "1500 um^-2"
radius = 2.5
diffusion = 1.3
chains = 0
sites = { l = [0, 120, 240] }

[[rule]]
sites = ["r", "l"]
kd = "1000 um^-2"

[[motif]]
name = "unit"
center = "DR5 dimer"
partner = "=TRAIL, <b>"
at_least = 2
"""


@pytest.fixture
def case(tmp_path):
    (tmp_path / "case.toml").write_text(PATCHY)
    return "case.toml"


def settings(*pairs):
    return [word for pair in pairs for word in ("--set", pair)]


def rows_of(file):
    with file.open(newline="") as text:
        return list(csv.DictReader(text))


def test_the_tables_and_trajectories_tell_one_story(vivace, tmp_path, case):
    results = vivace.run(case)["results"]
    out = tmp_path / "out"
    assert list(results["counts"].values()) == [25, 27]
    assert results["rules"]["r-l"]["kd"] == pytest.approx(1000, rel=1e-5)

    last = [row for row in rows_of(out / "replicas.csv") if row["time"] == "200"]
    bonds = [int(row["bonds"]) for row in last]
    band = next(row for row in rows_of(out / "ensemble.csv") if (row["time"], row["quantity"]) == ("200", "bonds"))
    assert results["final"]["bonds"] == float(band["mean"]) == np.mean(bonds) > 3
    assert float(band["high"]) == pytest.approx(np.mean(bonds) + 3.182446 * np.std(bonds, ddof=1) / 2)
    second_half = [float(row["bonds"]) for row in rows_of(out / "series.csv")[5:]]
    assert results["mean"]["bonds"] == pytest.approx(np.mean(second_half))
    clusters = rows_of(out / "clusters.csv")
    assert len(clusters) == sum(int(row["clusters"]) for row in last)
    assert all(int(row["chains"]) == 2 * int(row["count.DR5 dimer"]) for row in clusters)

    with gsd.hoomd.open(out / "trajectory.gsd") as trajectory:
        assert [frame.log["time"][0] for frame in trajectory] == pytest.approx([0, 60, 120, 180, 200])
        frame = trajectory[-1]
    assert frame.particles.types == ["DR5 dimer", "=TRAIL, <b>"] and frame.bonds.types == ["r-l"]
    assert frame.configuration.dimensions == 2 and bonds[0] == frame.bonds.N
    assert list(frame.particles.diameter[[0, -1]]) == [6, 5]
    labels = frame.log["particles/cluster"]
    assert (labels[frame.bonds.group[:, 0]] == labels[frame.bonds.group[:, 1]]).all()
    table = np.array([list(row.values())[1:] for row in rows_of(out / "particles.csv")], dtype=float)
    assert frame.particles.position[:, :2] == pytest.approx(table[:, :2] - [75, 60], abs=1e-4)
    assert frame.particles.orientation[:, 0] == pytest.approx(np.cos(np.radians(table[:, 2]) / 2), abs=1e-5)

    lines = (out / "trajectory.xyz").read_text().splitlines()
    assert len(lines) == 5 * 54 and 'Lattice="150 0 0 0 120 0 0 0 1" pbc="T T F" Time=200 ' in lines[-53]
    columns = np.array([line.split()[1:] for line in lines[-52:]], dtype=float)
    assert columns[:, :2] == pytest.approx(table[:, :2], abs=1e-4) and (columns[:, 6] == labels).all()

    titles = [figure["title"] for figure in json.loads((out / "report.json").read_text())["figures"]]
    assert {"Cluster sizes over time", "The membrane", "The largest clusters", "Ripley's H"} <= set(titles)
    again = vivace.run("out/case.toml", out="again")
    assert again["results"] == results

    start = settings('start.file="out/particles.csv"', "species[0].count=0", "species[1].density=0", "time.end=1")
    assert vivace.run(case, *start, out="next")["results"]["start"]["placed"] == 52
    assert float(rows_of(tmp_path / "next/series.csv")[0]["bonds"]) == bonds[0]


@pytest.mark.parametrize("ranks", [1, 3])
def test_stops_threads_and_ranks_change_no_bit(vivace, tmp_path, case, ranks):
    if ranks > 1:
        vivace.require_mpi()
    two = settings("replicas=2")  # so that a rank has none
    whole = vivace.run(case, *two, "--threads", 2, out="whole")
    stopped = vivace.run(case, *two, "--max-time", "1e-6s", "--threads", 1, status=75)
    assert stopped["status"] == "stopped" and stopped["results"]["mean"]["bonds"] is None
    resumed = vivace.run(case, *two, "--resume", "--threads", 1, ranks=ranks)
    assert (resumed["state_hash"], resumed["results"]) == (whole["state_hash"], whole["results"])
    for name in ["series.csv", "ensemble.csv", "replicas.csv", "clusters.csv", "trajectory.gsd"]:
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_a_run_can_start_from_another_under_other_rules(vivace, tmp_path, case):
    first = vivace.run(case, out="first")["results"]
    weaker = settings("start_from=first", 'rule[0].kd="1e5 um^-2"', "accuracy=reference", "time.end=100")
    second = vivace.run(case, *weaker)["results"]
    assert float(rows_of(tmp_path / "out/series.csv")[0]["bonds"]) == first["final"]["bonds"]
    assert second["final"]["bonds"] < first["final"]["bonds"] / 2 and second["stepping"]["leaps"] == 0
    assert "other replicas" in vivace("run", case, *weaker, *settings("replicas=3"), "--out", "x", status=2).err


def test_a_solution_kd_becomes_one_per_area(vivace, case):
    results = vivace.run(case, *settings('rule[0].kd="100 uM"', "rule[0].height=10", "replicas=1", "time.end=1"))
    assert results["results"]["rules"]["r-l"]["kd"] == pytest.approx(602.214, rel=1e-5)
    assert results["results"]["final_margin"]["bonds"] is None


def test_a_membrane_at_rest_stays_as_it_is(vivace, tmp_path, case):
    vivace.run(case, *settings("species[0].diffusion=0", "species[1].diffusion=0", "time.end=1e5", "output.every=5e4"))
    with gsd.hoomd.open(tmp_path / "out/trajectory.gsd") as trajectory:
        assert len(trajectory) == 3 and (trajectory[0].particles.position == trajectory[2].particles.position).all()


def test_gsd_has_a_particle_on_the_edge_inside_its_box(vivace, tmp_path):
    (tmp_path / "edge.csv").write_text("x_nm,y_nm\n0,0\n100,100\n")
    (tmp_path / "edge.toml").write_text(
        'model = "receptors"\nmembrane.size = [200, 200]\ntime.end = 1\n'
        'start = { file = "edge.csv", window = [0, 0, 200, 200] }\n'
        'species = [{ name = "a", radius = 2, diffusion = 1 }]'
    )
    vivace.run("edge.toml")
    with gsd.hoomd.open(tmp_path / "out/trajectory.gsd") as trajectory:
        assert 99.999 < abs(trajectory[0].particles.position).max() < 100


def test_random_points_show_no_pattern_and_a_microscope_blurs_bonds(vivace, tmp_path):
    (tmp_path / "case.toml").write_text(
        'model = "receptors"\npreset = "tnf-2012-open"\nreplicas = 8\nmembrane.size = [1500, 1500]\ntime.end = 200\n'
        'counts = { monomer = 0, dimer = 200, ligand = 200 }\nspatial = { of = "dimer", around = "ligand", radii = '
        "[4, 8, 100, 200] }"
    )
    results = vivace.run("case.toml")["results"]
    true, imaged = results["spatial"]["g"], results["spatial"]["imaged_g"]
    assert true[0] == 0 and true[3] == pytest.approx(1, abs=0.05) and imaged[3] == pytest.approx(1, abs=0.07)
    assert results["spatial"]["k"][1] * 200**2 / 1500**2 == pytest.approx(results["final"]["bonds"], rel=0.1)
    assert imaged[1] < true[1] / 4


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["species[0].count=400"], "membrane.size is too full"),
        (["membrane.size=[15, 900]"], "membrane.size is too small"),
        (["species[0].sites.r=[0, 30]"], "species[0].sites overlap"),
        (['rule[0].sites=["r", "q"]'], 'names "q", but no species has such a site'),
        (['rule[0].kd="5 nM"'], "add the height"),
        (['rule[0].kd="1e9 um^-2"'], "sites of this shape reach only"),
        (["rule[0].depth=5"], "either a depth or a kd"),
        (["species[1].sites.r=[60]"], "another depth for each pair of radii"),
        (["motif[0].center=DR5"], "names no species"),
        (["preset=tnf-2012"], "does not go with a preset"),
        (["counts.dimer=3"], "needs a preset"),
        (["time.step=5"], "time.step is too long"),
        (["species[0].count=0", "species[1].density=0"], "has no particles"),
        (["output.average_from=300"], "is after time.end"),
        (["spatial.radii=[10, 70]"], "must stay within 60 nm"),
        (["spatial.of=DR4"], 'names "DR4"'),
    ],
)
def test_bad_cases_name_their_cause(vivace, tmp_path, case, changes, message):
    assert message in vivace("run", case, *settings(*changes), "--out", "out", status=2).err
    assert not (tmp_path / "out").exists()


def analysis(vivace, file, *changes, **options):
    (vivace.folder / "analyze.toml").write_text(f'model = "receptors"\ntask = "analyze"\npoints.file = "{file}"')
    return vivace.run("analyze.toml", "--force", *settings(*changes), **options)["results"]


@pytest.mark.parametrize(
    ("name", "rows", "window", "pairs"),
    [
        ("thunderstorm_dstorm.csv", 1000, [40073.619, 28352.346], 75),
        ("nanoimager.csv", 14, [44689.670, 66474.488], 1),
        ("elyra.txt", 15, [24612.0, 23900.8], 0),
        ("thunderstorm_two_rows.csv", 2, [14202.774, 9178.480], 0),
        ("nstorm.txt", 5880, [17711.4, 17330.8], 1456),
    ],
)
def test_microscopes_tables_are_read(vivace, shared, name, rows, window, pairs):
    results = analysis(vivace, shared / "data/receptors" / name, "spatial.radii=[10]", "outline=false")
    assert results["rows"] == rows and results["window"] == pytest.approx(window, abs=0.002)
    assert results["spatial"]["k"][0] * rows * (rows - 1) / 2 / math.prod(window) == pytest.approx(pairs, rel=0.003)


def test_ripleys_k_and_merging_match_scipy(vivace, shared):
    file = shared / "data/receptors/thunderstorm_dstorm.csv"
    results = analysis(vivace, file, "spatial.radii=[50, 100, 200, 500]")
    assert results["spatial"]["k"] == pytest.approx([2.43434e6, 5.57788e6, 1.29883e7, 2.95462e7], rel=1e-5)
    assert results["spatial"]["h"] == pytest.approx([830.270, 1232.476, 1833.297, 2566.732], abs=0.002)
    assert results["median_precision"] == pytest.approx(16.193, abs=0.001)
    in_any_frames = [analysis(vivace, file, f"points.merge={r}", "points.max_gap=1000000") for r in (20, 50)]
    assert [results["after_merging"] for results in in_any_frames] == [801, 499]


def test_tables_in_pixels_or_with_other_columns(vivace, tmp_path):
    (tmp_path / "px.csv").write_text('"X [px]";"Y [px]"\r\n1,5;2\r\n3,5;7\r\n2;3\r\n')
    assert analysis(vivace, "px.csv", "points.pixel_size=100")["window"] == [200, 500]
    assert "Give pixel_size" in vivace("check", "analyze.toml", status=2).err
    (tmp_path / "px.csv").write_text("a,b\n1,2\n3,4\n")
    assert "it has a and b" in vivace("check", "analyze.toml", status=2).err


def test_a_run_starts_from_a_microscopes_table(vivace, tmp_path, shared):
    file = shared / "data/receptors/nstorm.txt"
    (tmp_path / "case.toml").write_text(
        f'model = "receptors"\npreset = "tnf-2012"\ntime.end = 1\ncounts.monomer = 7\nstart.file = "{file}"\n'
    )
    assert 'must say what the channel "Cy3/Alexa647" is' in vivace("check", "case.toml", status=2).err
    mapped = settings('start.channels={ "Alexa405/Alexa647" = "dimer", "Cy3/Alexa647" = "ligand" }')
    pushed = vivace.run("case.toml", *mapped)["results"]
    assert pushed["counts"] == {"monomer": 7, "dimer": 3272, "ligand": 2608}
    assert pushed["start"]["pushed"] > 100 and pushed["stepping"]["clamps"] == 0
    assert (
        "outside the membrane" in vivace("check", "case.toml", *mapped, "--set", "membrane.size=[99, 99]", status=2).err
    )

    cropped = settings("start.window=[25000, 15000, 30000, 25000]", "start.fractions={ dimer = 1, ligand = 3 }")
    summary = vivace.run("case.toml", *cropped, *settings("start.overlaps=drop"), out="cropped")
    start, counts = summary["results"]["start"], summary["results"]["counts"]
    assert 0 < start["dropped"] == start["in_window"] - start["placed"] and "dropped" in summary["warnings"][-1]
    assert counts["ligand"] / start["placed"] == pytest.approx(0.75, abs=0.05)
    assert tomllib.loads((tmp_path / "cropped/case.toml").read_text())["membrane"]["size"] == [5000, 10000]


def test_the_handmade_table_is_taken_as_it_is(vivace, tmp_path, shared):
    file = shared / "data/receptors/handmade_clusters.csv"
    (tmp_path / "case.toml").write_text(
        f'model = "receptors"\npreset = "tnf-2012"\ntime.end = 1\nmembrane.size = [200, 200]\nstart.file = "{file}"\n'
    )
    vivace.run("case.toml")
    first = rows_of(tmp_path / "out/series.csv")[0]
    assert [first[name] for name in ("bonds", "motifs.signal_competent", "cluster_sizes.12")] == ["30", "10", "1"]


@pytest.mark.parametrize("replicas", [1, 8])
def test_a_run_says_whether_it_has_settled(vivace, case, replicas):
    tight = vivace.run(case, *settings(f"replicas={replicas}", "rule[0].kd=1", "time.end=60", "output.every=2"))
    assert not tight["results"]["settled"] and "has not settled" in tight["warnings"][0]
    weak = settings(f"replicas={replicas}", "rule[0].kd=30000", "time.end=600", "output.every=5")
    assert vivace.run(case, *weak, "--force")["results"]["settled"]


def test_a_start_table_that_an_earlier_release_merged_still_resumes(vivace, tmp_path):
    (tmp_path / "blinks.csv").write_text("frame,x [nm],y [nm]\n1,0,0\n50,1,0\n2,60,60\n")
    start = 'start = { file = "blinks.csv", merge = 5, fractions.dimer = 1 }'
    (tmp_path / "case.toml").write_text(f'model = "receptors"\npreset = "tnf-2012"\ntime.end = 1\n{start}')
    vivace.run("case.toml", "--set=start.max_gap=2147483647")
    stored = tmp_path / "out/case.toml"
    stored.write_text(stored.read_text().replace("max_gap = 2147483647\n", ""))
    assert vivace.run("case.toml", "--resume", "--set=time.end=2")["results"]["counts"]["dimer"] == 2


def test_a_motif_that_cannot_form_gets_a_warning(vivace, case):
    assert "expect none" in vivace("check", case, *settings("motif[0].at_least=9")).err


@pytest.mark.parametrize("example", ["tnf", "trail", "antibody"])
def test_examples_run_without_a_warning(vivace, example):
    short = settings("replicas=2", "time.end=1000", "output.average_from=500")
    summary = vivace.run(EXAMPLES / example / "case.toml", *short)
    assert summary["results"]["mean"]["bonds"] > 0
    assert all("has not settled" in warning for warning in summary["warnings"])  # as it is cut short
    assert example == "tnf" or "PLACEHOLDER" in (EXAMPLES / example / "case.toml").read_text()
