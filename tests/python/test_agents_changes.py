"""Interventions in a tissue of cells: what they do, what is refused, and that a steered run repeats."""

import json
import math

import numpy as np
import pandas as pd
import pytest
import pyvista
from pytest import approx

import vivace as vv

INERT = {"force": "none", "volume": "constant"}
DISH = {
    "model": "agents",
    "domain": {"min": [-100, -100], "max": [100, 100]},
    "time": {"end": 40, "step": 1},
    "output": {"every": 10},
    "substance": {"s": {"diffusion": 1e4}},
    "type": {"a": INERT, "b": INERT},
    "cells": [{"type": "a", "points": [[0, 0], [50, 50]]}],
}
CONSTANT_RULE = {"signal": "volume", "increases": "s export", "shape": "step", "half_max": 1}


def simulation(values=None, case=DISH):
    return vv.Simulation(case, set=values, device="cpu", threads=1, quiet=True)


def after(tissue, values, minutes=10):
    tissue.set(values)
    tissue.advance(until=tissue.time + minutes)
    return tissue.observe()


def test_new_cells_get_fresh_ids_and_are_placed_once():
    tissue = simulation()
    tissue.advance(until=10)
    assert after(tissue, {"cells[1]": {"type": "b", "points": [[7, 8]]}})["types.b.live"] == 1
    row = after(tissue, {"cells[2]": {"type": "b", "random_box": {"count": 5}}})
    assert (row["cells"], row["types.b.live"], row["births"]) == (8, 6, 0)
    cells = tissue.result().to_pandas("final_cells")
    assert list(cells["id"]) == list(range(8))
    assert list(cells.loc[2, ["x", "y", "type"]]) == [7, 8, "b"]


def test_a_behavior_follows_its_base_value_and_its_rules_as_they_come_and_go():
    tissue = simulation({"time.end": 60, "type.a.set.s export": 1, "accuracy": "reference"})
    total = 0
    for values, rate in [
        ({}, 1),
        ({"type.a.set.s export": 3}, 3),
        ({"type.b.rules": [CONSTANT_RULE | {"to": 100}]}, 3),  # which gives every cell a value of its own
        ({"type.a.set.s export": 5}, 5),
        ({"type.a.rules": [CONSTANT_RULE | {"to": 20}]}, 0.1 * 5 + 0.9 * 20),  # substances go first in a step
        ({"type.a.rules": []}, 5),
    ]:
        total += 2 * 10 * rate
        assert after(tissue, values)["substances.s.total"] == approx(total, rel=1e-6), values


def test_dead_cells_stay_quiet_when_their_type_changes():
    rates = {"apoptosis": 1, "s uptake": 2, "s export": 0}
    tissue = simulation({"type.a.set": rates, "type.b.rules": [CONSTANT_RULE | {"to": 1}]})
    tissue.advance(until=10)
    uptake = CONSTANT_RULE | {"increases": "s uptake", "to": 9}
    tissue.set({"type.a.set.s export": 7, "type.b.rules[1]": uptake})
    assert list(tissue.state["s uptake"]) == [0.2, 0.2] and list(tissue.state["s export"]) == [0, 0]


def test_a_cell_keeps_its_own_value_until_that_behavior_changes(tmp_path):
    (tmp_path / "cells.csv").write_text("x,y,type,s export\n0,0,a,4\n")
    tissue = simulation({"cells": [{"file": tmp_path / "cells.csv"}]})
    assert after(tissue, {"type.a.set.s uptake": 0, "type.b.set.s export": 1})["substances.s.total"] == approx(40, 1e-3)
    assert after(tissue, {"type.a.set.s export": 1})["substances.s.total"] == approx(50, 1e-3)


def test_attacks_can_begin_and_end_and_their_damage_stays():
    tissue = simulation({"cells[1]": {"type": "b", "points": [[5, 0]]}})
    after(tissue, {"type.b.set": {"attack a": 1, "attack duration": 1e9, "attack damage rate": 2}})
    after(tissue, {"type.b.set.attack a": 0})
    copy = tissue.copy()
    assert copy.state_hash == tissue.state_hash
    assert list(copy.result().to_pandas("final_cells")["damage"]) == [20, 0, 0]
    assert np.all(copy.state["target"] == 2**64 - 1)


def test_cells_can_be_made_to_migrate():
    tissue = simulation({"cells[0].points": [[0, 0]], "substance.s.dirichlet": {"xmin": 0, "xmax": 1}})
    tissue.advance(until=10)
    motion = {"migration speed": 2, "migration bias": 1, "chemotactic response to s": 1}
    after(tissue, {"type.a.set": motion, "type.a.motility": True})
    assert tissue.state["x"][0] == approx(20)


def test_a_substances_decay_faces_and_drug_can_change():
    tissue = simulation({"substance.s.initial": 1, "substance.s.diffusion": 1e6})
    tissue.advance(until=10)
    assert after(tissue, {"substance.s.decay": 0.1})["substances.s.mean"] == approx(math.exp(-1), rel=1e-3)
    assert after(tissue, {"substance.s.decay": 0, "substance.s.dirichlet": 3})["substances.s.min"] == approx(3, 1e-3)
    drug = {"name": "s", "half_life": "10 min", "doses": [{"time": "30 min", "concentration": 2}]}
    assert after(tissue, {"drug": [drug]})["substances.s.max"] == approx(3 * 2 * 0.5**0.95, rel=2e-3)


GROWING = {
    "model": "agents",
    "domain": {"min": [-100, -100], "max": [100, 100]},
    "time": {"end": 60},
    "output": {"every": 12},
    "substance": {
        "s": {"diffusion": 1e4, "initial": 1},
        "t": {"diffusion": 100, "solver": "lod"},
        "x": {"diffusion": 1e4},
    },
    "drug": [{"name": "x", "half_life": "1 h", "doses": [{"time": "6 min", "concentration": 1}]}],
    "type": {"a": {"set": {"cycle entry": 0.003, "s uptake": 1, "t secretion": 1}}, "b": {"cycle": "none"}},
    "cells": [{"type": "a", "ball": {"radius": 80, "spacing": 15}}],
}


def test_a_change_to_the_same_values_changes_no_bit():
    plain, changed = simulation(case=GROWING), simulation(case=GROWING)
    changed.advance(until=15.5)
    changed.set({"type.a.set.s uptake": 1})
    for tissue in (plain, changed):
        tissue.advance()
    assert changed.state_hash == plain.state_hash


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"cells[0].ball.radius": 50}, r"cells\[0\] has been placed already.*set cells\[1\]"),
        ({"cells": []}, "has been placed already"),
        ({"type.c.set.apoptosis": 0}, "cannot add a type"),
        ({"substance.u.diffusion": 1}, "cannot add a substance"),
        ({"substance.s.initial": 2}, "cannot change in mid-run"),
        ({"type.a.cycle": "separated"}, "cannot change in mid-run"),
        ({"type.a.set.migration speed": 2}, "motility.enabled is false"),
        ({"type.a.set.apoptosis": 0.01}, "State time.step = 0.1 and time.phenotype_step = 2 in"),
        ({"type.a.set.cell-cell repulsion": 50}, "State time.step = 0.05 and"),
        ({"drug[0].doses[1]": {"time": 30, "concentration": 1}}, "needs a unit"),
    ],
)
def test_an_unsound_change_is_refused_before_it_does_anything(values, message):
    tissue = simulation(case=GROWING)
    tissue.advance(until=6)
    before = tissue.state_hash
    with pytest.raises(vv.InputError, match=message):
        tissue.set(values)
    assert tissue.state_hash == before and not tissue.case["change"]
    settings = [f"{key}={as_toml(value)}" for key, value in values.items()]
    with pytest.raises(vv.InputError, match=message):
        simulation({"change": [{"at": 50, "set": settings}]}, GROWING)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(as_toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


def steered(replicas):
    """Its columns differ after each change: it gains those of motility, attacks and a rule, and loses the last."""
    tissue = simulation({"replicas": replicas}, GROWING)
    tissue.advance(until=14)
    killers = {"type": "b", "random_box": {"count": 30}}
    rule = {"signal": "x", "increases": "s uptake", "to": 5, "half_max": 1, "power": 2}
    tissue.set({"cells[1]": killers, "type.b.motility": True, "type.b.set.attack a": 0.5, "type.a.rules": [rule]})
    tissue.advance(until=36)
    tissue = tissue.copy()
    tissue.set({"type.a.rules": [], "type.b.set.attack a": 0, "substance.t.decay": 0.1})
    tissue.set({"cells[2]": killers, "drug[0].doses[1]": {"time": "40 min", "concentration": 2}})
    tissue.advance()
    return tissue


@pytest.mark.parametrize("replicas", [1, 2])
def test_a_steered_run_repeats_from_its_case_on_any_ranks_and_across_a_resume(vivace, tmp_path, replicas):
    vivace.require_mpi()
    tissue = steered(replicas)
    expected = tissue.result()
    assert expected.results["cells"] == expected.series["cells"][0] + 60 + expected.results["births"]
    assert vv.Model(tissue.case, device="cpu", threads=1).run().state_hash == tissue.state_hash

    (tmp_path / "case.toml").write_text("".join(f"{key} = {as_toml(value)}\n" for key, value in tissue.case.items()))
    options = ["case.toml", "--threads=1", "--device=cpu"]
    assert vivace.run(*options, out="whole", ranks=3)["state_hash"] == tissue.state_hash
    vivace.run(*options, "--set=time.end=24", ranks=3)
    vivace.run(*options, "--set=time.end=48", "--resume")
    resumed = vivace.run(*options, "--resume", ranks=2)
    assert (resumed["state_hash"], resumed["results"]) == (tissue.state_hash, expected.results)

    reader = pyvista.get_reader(tmp_path / "out/cells.vtkhdf")
    for step in range(6):
        reader.reader.SetStep(step)
        cloud, table = reader.read(), pd.read_csv(tmp_path / f"out/cells/{step:06}.csv")
        assert cloud["volume"] == approx(table["volume"])
        damage = table.get("damage", np.full(len(table), np.nan))
        assert cloud["damage"] == approx(damage, nan_ok=True)
    assert damage.max() > 0
