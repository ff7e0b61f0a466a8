"""A heart's runs share their set-up, and take interventions."""

import numpy as np
import pytest
from pytest import approx

import vivace as vv
from app.cardiac_meshes import lattice, save

ONE_THREAD = {"device": "cpu", "threads": 1}
PULSE = {"box": {"min": [0, 0, 0], "max": [1.5, 2, 2]}, "amplitude": 50}
CABLE = {
    "model": "cardiac",
    "mesh": {"box": 12, "spacing": 0.25},
    "time": {"end": 60},
    "region": [{"diffusivity": 0.1}],
    "stimulus": [PULSE],
    "probe": [{"name": "near", "at": [4, 0, 0]}, {"name": "far", "at": [10, 0, 0]}],
}
VENTRICLE = {
    "model": "cardiac",
    "mesh": {"ventricle": {"radius": 1, "depth": 2, "wall": 0.9, "base": 0.5}, "spacing": 0.5},
    "fibers": {},
    "numerics": {"scheme": "fem"},
    "time": {"end": 4},
    "region": [{"tag": [1, 2], "layers": [0.3, 0.7]}, {}],
    "stimulus": [{"surface": 3, "amplitude": 80}],
}


def run(case, values=None):
    return vv.Model(case, **ONE_THREAD).run(values or {})


def arrival(result, probe="far"):
    return result.results["probes"][probe]["activation"]


@pytest.mark.parametrize(
    ("case", "variants"),
    [
        (
            VENTRICLE,
            [
                {"region[0].cell.scale.gNa": 0.5},
                {"region[0].conductivity": 1},
                {"region[1].conducts": False},
                {"region[0].tag": 1},
                {"region[0].layers": [0.1, 0.2]},
                {"membrane.capacitance": 0.02},
                {"fibers.helix": [10, -80]},
                {"anatomy.apex": [1.9, 0, -1]},
                {"mesh.spacing": 0.4},
                {"numerics.scheme": "fv"},
                {"numerics.diffusion_substeps": 3},
                {"numerics.precision": "double"},
                {"time.step": 0.04},
            ],
        ),
        (
            CABLE | {"region": [{"velocity": 0.5}], "prepacing": {"beats": 1, "period": 400}},
            [
                {"region[0].cell.scale.gNa": 0.6},
                {"region[0].velocity": 0.4},
                {"region[0].cell": "endo"},
                {"numerics.lazy_steps": 1},
                {"prepacing.amplitude": 1},
                {"drug": [{"name": "a", "concentration": 1, "block": {"gKr": {"ic50": 1}}}]},
            ],
        ),
    ],
    ids=["ventricle", "tuned cable"],
)
def test_a_shared_set_up_gives_what_a_fresh_one_does(case, variants):
    shared = vv.Model(case, **ONE_THREAD)
    for values in variants:
        plain, found, fresh = shared.run(), shared.run(values), run(case, values)
        assert (found.state_hash, found.warnings) == (fresh.state_hash, fresh.warnings), values
        assert found.state_hash != plain.state_hash, values


@pytest.fixture
def bar(tmp_path):
    """With a slice across it, from 6 to 8 mm, as a second region."""
    points, elements = lattice([np.linspace(0, 12, 25), [0, 0.5, 1], [0, 0.5, 1]])
    save(tmp_path, points, elements, 1 + (np.abs(points[elements, 0].mean(1) - 7) < 1))
    regions = [{"tag": tag, "diffusivity": 0.15} for tag in (1, 2)]
    return CABLE | {"mesh": {"file": str(tmp_path / "mesh.pts")}, "region": regions}


def test_a_mesh_that_changes_in_place_is_read_again(bar, tmp_path):
    case = bar | {"region": [{}], "time": {"end": 5}}
    shared = vv.Model(case, **ONE_THREAD)
    before = shared.run()
    fibers = tmp_path / "mesh.lon"
    fibers.write_text(fibers.read_text().replace("1.00000000 0.00000000", "0 1"))
    assert before.state_hash != shared.run().state_hash == run(case).state_hash


@pytest.mark.parametrize("scheme", ["fv", "fem"])
def test_a_lesion_blocks_the_wave_as_scar_does(bar, scheme):
    case = bar | {"numerics": {"scheme": scheme}}
    lesion = run(case, {"change": [{"at": 3.1, "set": "region[1].coupling=0"}]})
    scar = run(case, {"region[1].conducts": False})
    assert arrival(run(case)) and not arrival(lesion)
    assert arrival(lesion, "near") == approx(arrival(scar, "near"), abs=0.02)


@pytest.mark.parametrize("accuracy", ["fast", "reference"])
@pytest.mark.parametrize(
    "values",
    [
        {"region[0].diffusivity": 0.6},
        {"region[0].cell.scale.gNa": 0.5},
        {"drug": [{"name": "a", "concentration": 1, "block": {"gNa": {"ic50": 1}}}]},
    ],
)
def test_a_change_at_rest_acts_as_if_it_had_always_held(accuracy, values):
    case = CABLE | {"accuracy": accuracy, "stimulus": [PULSE | {"start": 10}]}
    simulation = vv.Simulation(case, quiet=True, **ONE_THREAD)
    simulation.advance(until=5.06)
    simulation.set(values)
    simulation.advance()
    assert arrival(simulation.result()) == approx(arrival(run(case, values)), abs=0.01)
    assert abs(arrival(simulation.result())[0] - arrival(run(case))[0]) > 1


@pytest.mark.parametrize("setting", ["region[0].diffusivity=0.6", "region[0].cell.scale.gNa=0.5"])
def test_the_fast_path_follows_a_change_under_a_running_wave(setting):
    case = CABLE | {"change": [{"at": 8.06, "set": setting}]}
    assert arrival(run(case)) == approx(arrival(run(case, {"accuracy": "reference"})), rel=0.003)


def test_a_changed_cell_is_not_tuned_again():
    case = CABLE | {"region": [{"velocity": 0.5}]}
    changed = run(case, {"change": [{"at": 0, "set": "region[0].cell.scale.gNa=0.5"}]})
    blocked = run(case, {"drug": [{"name": "a", "concentration": 1, "block": {"gNa": {"ic50": 1}}}]})
    assert arrival(changed) == approx(arrival(blocked), abs=0.01)


def test_a_single_cell_takes_a_block_between_beats():
    case = {"model": "cardiac", "task": "cell", "pacing": {"beats": 2}}
    found = run(case, {"change": [{"at": 900, "set": "cell.scale.gKr=0.2"}]}).results["apd90_by_beat"]
    assert found[0] == run(case).results["apd90_by_beat"][0]
    assert found[1] == approx(run(case, {"cell.scale.gKr": 0.2}).results["apd90"], abs=3)


def test_the_ecg_and_the_warnings_count_the_pulses_that_were_given():
    case = CABLE | {"time": {"end": 700}, "ecg": {"electrodes": {"ahead": [30, 0, 0]}}}
    expected = run(case, {"stimulus[0].start": 200})
    late = "{ box = { min = [0, 0, 0], max = [1.5, 2, 2] }, amplitude = 50, start = 200 }"
    changes = [{"at": 100, "set": f"stimulus=[{late}]"}, {"at": 300, "set": "stimulus[0].start=290"}]
    found = run(case, {"stimulus": [], "change": changes})
    assert found.results["ecg"] == approx(expected.results["ecg"], abs=0.1)
    assert len(found.warnings) == 1 and "stimulus[0] is over at 292 ms" in found.warnings[0]


def test_a_steered_run_repeats_on_ranks_and_across_a_resume(vivace, bar, tmp_path):
    vivace.require_mpi()
    simulation = vv.Simulation(bar | {"time": {"end": 12}}, quiet=True, **ONE_THREAD)
    simulation.advance(until=3.06)
    simulation.set({"region[1].coupling": 0, "region[0].cell.scale.gNa": 0.7})
    simulation = simulation.copy()
    simulation.advance(until=6)
    simulation.set({"stimulus[1]": {"ball": {"center": [12, 0, 0], "radius": 2}, "amplitude": 60, "start": 6}})
    simulation.advance()
    steered = simulation.result()
    assert arrival(steered)
    vv.run(simulation.case, out=tmp_path / "whole", **ONE_THREAD)
    assert vv.open(tmp_path / "whole").state_hash == steered.state_hash
    vivace.run("whole/case.toml", "--threads=1", "--set=time.end=4", ranks=3)
    resumed = vivace.run("whole/case.toml", "--threads=1", "--resume", ranks=3)
    assert (resumed["state_hash"], resumed["results"]) == (steered.state_hash, steered.results)


@pytest.mark.parametrize("values", [{"region[0].conducts": True}, {"mesh.spacing": 0.5}, {"region[1].coupling": 0}])
def test_the_unknowns_and_regions_cannot_change(values):
    with pytest.raises(vv.InputError, match="cannot"):
        vv.Simulation(CABLE, quiet=True, **ONE_THREAD).set(values)


STUDY = {key: CABLE[key] for key in ("model", "mesh")} | {"task": "varp", "site": [{"name": "a", "at": [0, 0, 0]}]}
STUDY["protocol"] = {"train": {"beats": 1}, "premature": {"beats": 1, "longest": 400, "shortest": 250, "step": 150}}


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        (
            CABLE | {"time": {"end": 400}, "region": [{"velocity": 0.5}], "ecg": {"electrodes": {"peak": [30, 0, 0]}}},
            {"results": {"tuned.along": "mm^2/ms", "activation.share": "1"}, "probes": {"time": "ms", "far": "mV"}},
        ),
        ({"model": "cardiac", "task": "cell"}, {"results": {"state.K_i": "mM", "state.m": "1", "state.V": "mV"}}),
        (
            {"model": "cardiac", "task": "restitution", "protocol": {"beats": 1, "shortest": 900, "step": 100}},
            {"restitution": {"interval": "ms"}, "results": {"steepest_slope": "1"}},
        ),
        (STUDY, {"results": {"sites.a.at": "mm", "sites.a.captured": "ms"}, "trials": {"exit_x": "mm"}}),
    ],
    ids=["tissue", "cell", "restitution", "varp"],
)
def test_every_result_has_its_unit(case, expected):
    units = run(case).units
    assert [name for table in units.values() for name, unit in table.items() if unit is None] == []
    assert {table: {name: units[table][name] for name in names} for table, names in expected.items()} == expected
