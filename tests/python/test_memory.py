"""Runs in memory, and simulations that are copied, give what a results folder would hold."""

import numpy as np
import pandas as pd
import pytest
from clusters.cases import CASES, EXAMPLES

import vivace as vv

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
    original.advance(until=expected.series["time"][4])
    assert not original.result().finished
    copy = original.copy()
    for simulation in (copy, original):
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
