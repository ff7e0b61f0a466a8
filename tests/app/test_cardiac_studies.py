"""The pacing study, drugs, restitution and the ECG through the command line."""

import csv
import subprocess
import sys

import numpy as np
import pytest
import pyvista as pv

RING = """
model = "cardiac"
task = "varp"
mesh.file = "{0}/ring.pts"
region = [
  {{ tag = 1, diffusivity = 0.04 }},
  {{ tag = 2, diffusivity = 0.04, cell.scale = {{ gNa = 0.38, gCaL = 0.31, gKr = 0.3, gKs = 0.2 }} }},
]
protocol = {{ train.beats = 2, premature = {{ beats = 1, longest = 360, shortest = 300, step = 30 }} }}
site = [{{ name = "=near", nodes = "{0}/ring_site.vtx" }}, {{ name = "far", at = [-15.45, -11.23, 0] }}]
ecg.electrodes = {{ beside = [40, 0, 0] }}
"""
VENTRICLE = """
model = "cardiac"
task = "varp"
mesh = { ventricle = { radius = 3, depth = 6, wall = 3, base = 1 }, spacing = 0.6 }
numerics.scheme = "fem"
region = [{ tag = 3, conducts = false }, { diffusivity = 0.2 }]
site = [{ name = "inside", at = [3.2, 0, 0] }]
"""
CELL = 'model = "cardiac"\ntask = "cell"\n'


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


@pytest.fixture
def ring(tmp_path, shared):
    (tmp_path / "ring.toml").write_text(RING.format(shared / "data/cardiac/carp"))
    return "ring.toml"


def test_contract_cases(vivace, shared):
    command = [sys.executable, shared / "tools/accept", "--program", vivace.path, shared / "cases/varp"]
    assert subprocess.run(command, check=False).returncode == 0


def test_a_study_resumes_on_other_ranks_to_the_same_files(vivace, ring, tmp_path):
    vivace.require_mpi()
    whole = vivace.run(ring, out="whole")
    assert whole["results"]["induced_sites"] == ["=near"]
    stopped = vivace.run(ring, "--max-time", "0s", ranks=3, status=None)
    assert stopped["status"] == "finished" or stopped["results"]["inducible"] is not False
    resumed = vivace.run(ring, "--resume")
    assert (resumed["state_hash"], resumed["results"]) == (whole["state_hash"], whole["results"])
    for name in ["trials.csv", "ecg.csv", "circuits.vtkhdf"]:
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    rows = list(csv.DictReader((tmp_path / "out/trials.csv").open()))
    assert [row["verdict"] for row in rows[:2]] == ["captured", "induced"] and not rows[0]["site"].startswith("=")
    circuit = pv.read(tmp_path / "out/circuits.vtkhdf")["site_0"]
    assert np.ptp(circuit) == pytest.approx(float(rows[1]["cycle_length"]), rel=0.02)


@pytest.mark.parametrize("assignment", ["protocol.watch=500", "protocol.premature={ longest = 260, shortest = 250 }"])
def test_a_study_that_proves_nothing_gives_no_verdict(vivace, ring, assignment):
    assert vivace.run(ring, *settings(assignment))["results"]["inducible"] is None


def test_a_train_that_is_too_quick_fails(vivace, ring):
    summary = vivace.run(ring, *settings("protocol.train.period=150"), status=2)
    assert summary["status"] == "failed" and "only 1 of the 2 S1 pulses captured" in summary["error"]


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["site[0].at=[5.9, 0, 0]"], "is in scar: tag 3"),
        (["site[0].at=[0, 0, 0]"], "is off the mesh"),
        (["protocol.stimulus.amplitude=2"], 'S1 does not capture at the site "inside"'),
        (["protocol.capture_distance=50"], "is more than any tissue is from the site"),
        (["site=[{ standard = 'right_apex' }]"], "anatomy.right_endo"),
        (["anatomy.endo=7"], "anatomy.endo selects no node. The mesh's surfaces are 1 (endo), 2 (epi) and 3 (base)"),
        (["mesh={ box = [9, 2, 2], spacing = 0.5 }", "region=[]", "site=[]"], "a standard site needs that surface"),
        (["ecg.electrodes.a=[3.5, 0, 0]"], "is in the tissue"),
        (["drug=[{ name = 'a', concentration = 1, block.gKx.ic50 = 1 }]"], "not a parameter of TP06"),
        (
            [
                "mesh.spacing=0.01",
                "mesh.ventricle={ radius = 0.1, depth = 0.2, wall = 0.03, base = 0 }",
                "region=[{ velocity = 1 }]",
            ],
            "unit right?",
        ),
        (["region[1]={ velocity = 0.01 }"], "velocity cannot be reached"),
    ],
)
def test_a_study_that_cannot_work_says_why(vivace, tmp_path, assignments, message):
    (tmp_path / "case.toml").write_text(VENTRICLE)
    assert message in vivace("run", "case.toml", "--out", "out", *settings(*assignments), status=2).err
    assert not (tmp_path / "out/summary.json").exists()


def test_drugs_scale_conductances_and_combine(vivace, tmp_path):
    (tmp_path / "cell.toml").write_text(CELL)
    first = "{ name = 'a', concentration = '3 nM', block.gKr.ic50 = '1 nM' }"
    course = "doses = [{ time = 0, concentration = 4 }], half_life = '1 h'"
    drugs = f"drug=[{first}, {{ name = 'b', {course}, block.gkr = {{ ic50 = 1, hill = 2 }} }}]"
    treated = vivace.run("cell.toml", *settings(drugs, "drug_time=1 h"))["results"]["apd90"]
    assert treated == pytest.approx(
        vivace.run("cell.toml", *settings("cell.scale.gKr=0.05"), out="b")["results"]["apd90"]
    )
    assert treated > vivace.run("cell.toml", out="c")["results"]["apd90"] + 30


def test_restitution_agrees_with_a_paced_cell(vivace, tmp_path):
    (tmp_path / "cell.toml").write_text(CELL)
    paced = vivace.run("cell.toml", *settings("pacing={ beats = 4, period = 500, start = 0 }"), out="cell")["results"]
    for kind in ["s1s2", "dynamic"]:
        protocol = f"protocol={{ kind = '{kind}', beats = 3, period = 500, longest = 600, shortest = 150, step = 25 }}"
        found = vivace.run("cell.toml", *settings("task=restitution", protocol), out=kind)["results"]
        at = found["interval"].index(500)
        assert found["apd90"][at] == pytest.approx(paced["apd90"], abs=0.5)
        assert found["diastolic_interval"][at] == pytest.approx(500 - paced["apd90_by_beat"][2], abs=0.5)
        assert 250 < found["shortest_interval"] <= 350 and found["apd90"][0] < found["apd90"][-1] - 30


def test_the_twelve_leads_follow_from_their_electrodes(vivace, tmp_path):
    (tmp_path / "case.toml").write_text(
        """model = "cardiac"
        mesh = { ventricle = { radius = 3, depth = 8, wall = 1.5, base = 1 }, spacing = 0.5 }
        time.end = 30
        numerics.scheme = "fem"
        region = [{ diffusivity = 0.15 }]
        stimulus = [{ ball = { center = [0, 0, -9], radius = 2 }, amplitude = 60 }]
        ecg = {}"""
    )
    vivace.run("case.toml")
    leads = np.genfromtxt(tmp_path / "out/ecg.csv", delimiter=",", names=True)
    assert len(leads.dtype.names) == 13 and len(leads) == 31
    assert leads["I"] + leads["III"] == pytest.approx(leads["II"], abs=1e-9)
    assert leads["aVR"] + leads["aVL"] + leads["aVF"] == pytest.approx(0, abs=1e-9)
    # A wave from the apex runs away from the left leg and the left chest, and toward the right arm.
    assert leads["II"].sum() < 0 < leads["aVR"].sum() and leads["V4"].sum() < 0


SHEET = """
model = "cardiac"
mesh = { box = [6, 3, 0.5], spacing = 0.25 }
time.end = 30
stimulus = [{ box = { min = [0, 0, 0], max = [1, 3, 1] }, amplitude = 60 }]
probe = [{ name = "behind", at = [6, 0, 0] }]
"""


@pytest.mark.parametrize("scheme", ["fv", "fem"])
def test_a_line_of_lesions_blocks_unless_it_has_a_gap(vivace, tmp_path, scheme):
    (tmp_path / "sheet.toml").write_text(SHEET)

    def run(*lesions, **options):
        settings = f"--set=numerics.scheme={scheme}", f"--set=lesion=[{','.join(lesions)}]"
        return vivace.run("sheet.toml", "--force", "--threads=1", *settings, **options)

    def arrival(summary):
        return summary["results"]["probes"]["behind"]["activation"]

    short = "{ box = { min = [2.9, 0, 0], max = [3.1, 1.5, 1] } }"
    detour = run(short)
    assert arrival(detour)[0] > arrival(run())[0] + 1
    assert run(short, ranks=2)["state_hash"] == detour["state_hash"]

    points = pv.read(tmp_path / "out/maps.vtkhdf").points
    line = np.flatnonzero(np.isclose(points[:, 0], 3) & np.isclose(points[:, 2], 0) & np.isclose(points[:, 1] % 0.5, 0))
    np.savetxt(tmp_path / "line.vtx", line, "%d", header=f"{len(line)}\nintra", comments="")
    blocked = run("{ nodes = 'line.vtx', margin = 0.8 }")
    assert arrival(blocked) == []
    assert blocked["results"]["lesion_volume"] == pytest.approx(2 * 0.73 * 3 * 0.5, rel=0.1)

    missed = "--set=lesion=[{ ball = { center = [20, 0, 0], radius = 1 } }]"
    assert "lesion[0] takes no tissue" in vivace("check", "sheet.toml", missed, status=2).err


def test_the_lesions_of_an_ablation_serve_in_another_case(vivace, ring, tmp_path):
    first = vivace.run(ring, "--threads=1", "--set=ablation={}", ranks=2)["results"]
    assert first["inducible"] and first["ablation"]["inducible"] is False
    assert [circuit["sites"] for circuit in first["circuits"]] == [first["induced_sites"]]
    mesh = pv.read(tmp_path / "out/circuits.vtkhdf").compute_cell_sizes()
    assert mesh["Length"][mesh["lesion"] == 1].sum() == pytest.approx(first["ablation"]["volume"], rel=1e-4)
    with (tmp_path / "out/trials.csv").open() as file:
        assert {(row["round"], row["verdict"] == "induced") for row in csv.DictReader(file)} == {
            ("1", True),
            ("1", False),
            ("2", False),
        }

    settings = "--set=lesion=[{ nodes = 'out/lesions.vtx' }]", "--set=site=[{ name = 'far', at = [-15.45, -11.23, 0] }]"
    again = vivace.run(ring, "--threads=1", *settings, out="again")["results"]
    assert again["inducible"] is False and again["lesion_volume"] == pytest.approx(first["ablation"]["volume"])
