"""Runs in memory, and simulations that are copied, give what a results folder would hold."""

import copy

import numpy as np
import pandas as pd
import pytest

import vivace as vv
from clusters.cases import CASES, EXAMPLES

SIMULATIONS = [model for model in CASES if model != "proliferation"]


def short_case(model):
    example, settings = CASES[model]
    return EXAMPLES / example / "case.toml", settings


@pytest.fixture
def written(vivace, tmp_path):
    def run(model):
        file, settings = short_case(model)
        vivace("run", file, "--threads=1", "--device=cpu", "--out=out", *(f"--set={text}" for text in settings))
        return vv.open(tmp_path / "out")

    return run


@pytest.mark.parametrize("model", CASES)
def test_a_run_in_memory_equals_one_in_a_folder(written, model, tmp_path, monkeypatch):
    expected = written(model)
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    prepared = vv.Model(expected.case, device="cpu", threads=1)
    for found in (prepared.run(), prepared.run()):
        assert (found.state_hash, found.results, found.units) == (expected.state_hash, expected.results, expected.units)
        assert found.warnings == expected.warnings
    assert not any((tmp_path / "empty").iterdir())

    assert set(found.fields) == set(expected.fields) - {"tag"}  # which is the mesh's
    for name in found.fields:
        np.testing.assert_array_equal(found.field(name), expected.field(name))
    for table in expected.units.keys() - {"results", "fields", "timing"}:
        pd.testing.assert_frame_equal(found.to_pandas(table), expected.to_pandas(table), check_dtype=False)


@pytest.mark.parametrize("model", SIMULATIONS)
def test_a_copy_and_its_original_both_end_as_the_run_does(written, model):
    expected = written(model)
    original = vv.Simulation(expected.case, device="cpu", threads=1, quiet=True)
    assert not original.result().finished
    original.advance(until=expected.series["time"][4])
    assert not original.result().finished
    for simulation in (original.copy(), copy.copy(original), original):
        assert simulation.time < simulation.end
        simulation.advance()
        found = simulation.result()
        assert (found.state_hash, found.results) == (expected.state_hash, expected.results)
        np.testing.assert_allclose(found.series["time"], expected.series["time"])


def test_a_heart_gives_its_maps(written):
    expected = written("cardiac")
    found = vv.Model(expected.case, device="cpu", threads=1).run()
    np.testing.assert_array_equal(found.maps["activation"], expected.to_pyvista("maps")["activation"])


def test_values_hold_for_one_run_only():
    model = vv.Model({"model": "cardiac", "task": "cell"})
    plain, blocked, again = (model.run(values).results["apd90"] for values in ({}, {"cell.scale.gKr": 0.5}, {}))
    assert plain == again < blocked
    with pytest.raises(vv.InputError, match="gKR is not a known key"):
        model.run({"cell.scale.gKR": 0.5})


CELL = {"model": "cardiac", "task": "cell", "pacing": {"beats": 1, "period": 20}}


@pytest.mark.parametrize("value", [np.ma.masked, np.timedelta64(2, "ns")])
def test_what_only_looks_like_a_number_is_refused(value):
    with pytest.raises(vv.InputError, match="a case holds numbers"):
        vv.Model(CELL).run({"pacing.duration": value})


def test_a_change_at_the_end_is_not_made_in_silence():
    cell = vv.Simulation(CELL, quiet=True)
    assert cell.result().results == {}
    cell.advance()
    with pytest.raises(vv.InputError, match="at its end"):
        cell.set({"cell.scale.gKr": 0.5})
    late = vv.Model(CELL | {"change": [{"at": 50, "set": "cell.scale.gKr=0.5"}]}).run()
    assert late.warnings == ["change[0] at 50 ms is not made in a run to 20 ms."]


def test_a_simulation_does_not_take_up_a_mesh_that_is_edited_under_it(tmp_path):
    def write_cable(spacing):
        (tmp_path / "cable.pts").write_text("9\n" + "".join(f"{spacing * i} 0 0\n" for i in range(9)))

    write_cable(200)
    (tmp_path / "cable.elem").write_text("8\n" + "".join(f"Ln {i} {i + 1} 1\n" for i in range(8)))
    cable = vv.Simulation(
        {"model": "cardiac", "mesh": {"file": tmp_path / "cable.pts", "fiber": [1, 0, 0]}, "time": {"end": 2}},
        quiet=True,
    )
    cable.advance(until=1)
    write_cable(100)
    for action in (cable.copy, lambda: cable.set({"region[0].coupling": 0.5})):
        with pytest.raises(vv.InputError, match=r"cable\.pts is no longer what it was"):
            action()
    write_cable(200)
    assert cable.copy().state_hash == cable.state_hash
