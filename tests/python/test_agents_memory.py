"""Agents in memory: inputs that runs share, the units of all results, and what a resolved case means."""

import os

import pytest

import vivace as vv

HERE = {"device": "cpu", "threads": 1, "quiet": True}
DISH = {"model": "agents", "domain": {"min": [-100, -100], "max": [100, 100]}, "time": {"end": 12}}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "cells.csv").write_text("x,y,type,s uptake,color\n0,0,0,2,red\n12,0,1,,blue\n")
    (tmp_path / "plain.csv").write_text("x,y\n0,30\n")
    (tmp_path / "rules.csv").write_text("a,s,increases,damage rate,2,0.5,2,0\n")
    return DISH | {
        "rules_file": tmp_path / "rules.csv",
        "substance": {"s": {"diffusion": 100, "initial": 1}},
        "type": {"a": {}, "b": {}},
        "cells": [{"file": tmp_path / "cells.csv"}, {"file": tmp_path / "plain.csv", "type": "a"}],
    }


def test_a_run_with_shared_inputs_equals_a_fresh_one(project):
    model = vv.Model(project, **HERE)
    variants = [
        {},
        {"type.a.id": 1, "type.b.id": 0},
        {"type": {"b": {}, "a": {}}},
        {"cells[0].volume": 1000},
        {"cells[1].type": "b"},
        {"substance": {"r": {"diffusion": 1}} | project["substance"]},
        {"conventions": "physicell-1.13"},
        {"type.a.custom.n": 1},
    ]
    hashes = set()
    for values in variants * 2:
        model.run()
        shared, fresh = model.run(values), vv.Model(project, **HERE).run(values)
        assert (shared.state_hash, shared.warnings) == (fresh.state_hash, fresh.warnings), values
        assert "column 5 is left out" in shared.warnings[0]
        hashes.add(shared.state_hash)
    assert len(hashes) == len(variants) - 1  # a variable that nothing sets is no part of the state


@pytest.mark.parametrize(("name", "old", "new"), [("cells.csv", "12,0", "13,0"), ("rules.csv", "0.5", "0.7")])
def test_a_file_is_read_again_only_when_its_time_or_size_has_changed(project, tmp_path, name, old, new):
    model, file = vv.Model(project, **HERE), tmp_path / name
    first, written = model.run().state_hash, file.stat().st_mtime_ns
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(written, written))
    assert model.run().state_hash == first
    os.utime(file, ns=(written, written + 10**9))
    assert model.run().state_hash == vv.Model(project, **HERE).run().state_hash != first


def test_every_number_has_its_unit_whatever_things_are_called():
    levels = {"o*": "mmHg", "o2": "uM", "o2.min": "nM", "live": "mmol/L", "[x]_radius": ""}
    rules = [
        {"signal": "damage", "increases": behavior, "to": 0.01, "half_max": 1, "power": 1}
        for behavior in ("o2 export", "o2 secretion target", "migration speed", "migration bias", "custom:volume")
    ]
    types = {"volume": {"cycle": "ki67_basic", "rules": rules, "custom": {"volume": 0}}, "x.outer_radius": {}}
    case = DISH | {
        "replicas": 2,
        "substance": {name: {"diffusion": 1, "unit": unit} for name, unit in levels.items()},
        "type": types,
        "cells": [{"type": "volume", "points": [[0, 0]]}],
    }
    units = vv.Model(case, **HERE).run().units
    assert set(units) == {"results", "series", "fields", "profile", "replicas", "timing", "final_cells"}
    assert [name for table in units.values() for name, unit in table.items() if unit is None] == []
    for name, unit in levels.items():
        assert units["profile"][f"substances.{name}"] == units["series"][f"substances.{name}.min"] == unit
        assert units["results"][f"sd.substances.{name}.total"] == (unit and f"{unit}*um^3")
    for name in types:
        assert units["series"][f"types.{name}.live_sd"] == units["replicas"][f"types.{name}.dead"] == "count"
        assert units["results"][f"types.{name}.outer_radius"] == "um"
    assert (units["results"]["volume"], units["results"]["types.volume.phase_1"]) == ("um^3", "count")
    assert units["final_cells"] == {
        **dict.fromkeys(["x", "y", "z", "radius"], "um"),
        **dict.fromkeys(["type", "id", "phase", "custom:volume"], ""),
        **dict.fromkeys(["pressure", "damage", "damage delivered", "migration bias"], "1"),
        "volume": "um^3",
        "migration speed": "um/min",
        "o2 export": "uM*um^3/min",
        "o2 secretion target": "uM",
    }


def test_the_last_cells_are_given_only_if_asked_for(project):
    model = vv.Model(project, **HERE)
    assert list(model.run().to_pandas("final_cells")["type"]) == ["a", "b", "a"]
    with pytest.raises(vv.InputError, match="no table"):
        model.run({"output.cells": "none"}).to_pandas("final_cells")


DOSED = DISH | {
    "substance": {"x": {"diffusion": 1e4}},
    "type": {"a": {"set": {"cycle entry": 12}, "force": "none"}},
    "drug": [{"name": "x", "half_life": "5 min", "doses": [{"time": "6 min", "concentration": 1}]}],
}


def test_a_resolved_case_means_what_its_original_did():
    original = vv.Model(DOSED, **HERE).run()
    again = vv.Model(original.case, **HERE).run()
    assert original.results["substances"]["x"]["max"] > 0.1 and "too long" in original.warnings[0]
    assert (again.state_hash, again.warnings, again.case) == (original.state_hash, original.warnings, original.case)


def test_only_the_cases_own_word_lets_a_drugs_time_be_bare():
    resolved = vv.Model(DOSED, **HERE).run().case
    with pytest.raises(vv.InputError, match="needs a unit"):
        vv.Model(resolved, **HERE).run({"drug[0].doses[0].time": 6})
    del resolved["drug_time_unit"]
    with pytest.raises(vv.InputError, match="needs a unit"):
        vv.Model(resolved, **HERE).run()
