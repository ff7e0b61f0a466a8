"""Keys of the tumor and of the receptors that change in mid-run."""

import json
import math
from pathlib import Path

import pytest
from pytest import approx

import vivace as vv

TRAIL = Path(__file__).parents[2] / "examples/receptors/trail/case.toml"
SMALL_MEMBRANE = {
    "replicas": 3,
    "membrane.size": [150, 150],
    "time.end": 40,
    "output": {"every": 10, "average_from": 10},
}
DISC = {
    "model": "tumor",
    "grid": {"cells": [32, 32], "low": "mirror"},
    "initial": [{"ball": {"center": [0, 0], "radius": 0.4}}],
    "time": {"end": 0.4},
    "output": {"every": 0.1, "fields": []},
}
GRIDS = {"uniform": {}, "blocks": {"grid.cells": [64, 64], "refinement.levels": 1}}
FRACTION = {"radiation.fractions": [{"time": 0.2, "dose": 4}]}
DRUG = {"drug": [{"name": "a", "doses": [{"time": 0.2, "concentration": 2}]}]}


def simulation(case, values):
    return vv.Simulation(case, set=values, device="cpu", threads=1, quiet=True)


def ended(case, values, *changes):
    steered = simulation(case, values)
    for time, change in changes:
        steered.advance(until=time)
        steered.set(change)
    steered.advance()
    return steered


@pytest.mark.parametrize("grid", GRIDS)
def test_a_fraction_that_a_change_adds_kills_as_a_listed_one(grid):
    values = GRIDS[grid] | {"accuracy": "reference"}
    assert ended(DISC, values, (0.2, FRACTION)).state_hash == ended(DISC, values | FRACTION).state_hash


@pytest.mark.parametrize("grid", GRIDS)
def test_a_first_drug_kills_as_a_listed_one(grid):
    added, listed, untreated = (
        run.observe()["viable"]
        for run in (ended(DISC, GRIDS[grid], (0.2, DRUG)), ended(DISC, GRIDS[grid] | DRUG), ended(DISC, GRIDS[grid]))
    )
    assert added == approx(listed, rel=2e-4) and listed < 0.85 * untreated


def test_a_changed_death_rate_holds_from_its_time_on():
    steered = ended(DISC, {"growth": {"mitosis": 0, "necrosis": 0, "apoptosis": 0.1}}, (0.1, {"growth.apoptosis": 2}))
    viable = steered.result().series["viable"]
    assert viable[-1] / viable[0] == approx(math.exp(-0.1 * 0.1 - 2 * 0.3), rel=1e-4)


@pytest.mark.parametrize("grid", GRIDS)
def test_t_cells_come_with_their_recruitment_and_outlast_it(grid):
    steered = simulation(DISC, GRIDS[grid])
    steered.set({"immune.recruitment": 2, "immune.blockade": [{"start": 0, "end": 1}]})
    steered.advance(until=0.2)
    before = steered.observe()["immune_in_tumor"]
    steered.set({"immune.recruitment": 0})
    assert steered.copy().observe()["immune_in_tumor"] == before > 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"radiation.fractions": []}, "a fraction of radiation before that day"),
        ({"radiation.fractions[1]": {"time": 0.1, "dose": 1}}, "a fraction of radiation before that day"),
        ({"drug": []}, "cannot remove or rename the drug a"),
        ({"drug[0].half_life": 3}, "nor alter its half_life"),
        ({"drug[1]": {"name": "b", "doses": [{"time": 0, "concentration": 1}]}}, "a dose of b"),
        ({"matrix.rest_fraction": 0.3}, "cannot change in mid-run"),
    ],
)
def test_a_change_cannot_rewrite_the_treatment_that_was_given(change, cause):
    steered = simulation(DISC, FRACTION | DRUG)
    steered.advance(until=0.3)
    before = steered.state_hash
    with pytest.raises(vv.InputError, match=cause):
        steered.set(change)
    assert steered.state_hash == before


def test_particles_spread_by_their_changed_diffusion():
    species = {"name": "free", "count": 4000, "radius": 1, "diffusion": 1}
    case = {"model": "receptors", "membrane": {"size": [1e6, 1e6]}, "time": {"end": 20}, "species": [species]}
    start = simulation(case, {}).state["x"]
    moves = ended(case, {}, (10, {"species[0].diffusion": 0.2})).state["x"] - start
    assert (((moves + 5e5) % 1e6 - 5e5) ** 2).mean() == approx(2 * (1 * 10 + 0.2 * 10), rel=0.09)


def test_a_pair_is_bound_by_boltzmanns_law_at_its_changed_depth():
    species = [
        {"name": name, "count": 1, "radius": 3, "diffusion": 0.8836, "sites": {name: angles}}
        for name, angles in (("dimer", [0, 180]), ("ligand", [0, 120, 240]))
    ]
    case = {"model": "receptors", "replicas": 128, "species": species, "membrane": {"size": [24, 24]}}
    values = {"rule": [{"sites": ["dimer", "ligand"], "depth": 2}], "time": {"end": 1500, "step": 0.008}}
    results = ended(case, values | {"output.average_from": 500}, (100, {"rule[0].depth": 8})).result().results
    assert results["mean"]["bonds"] == approx(0.4614, abs=0.04)


def test_a_change_that_the_step_cannot_resolve_is_refused():
    with pytest.raises(vv.InputError, match="if a change needs that step"):
        simulation(TRAIL, SMALL_MEMBRANE).set({"species[0].diffusion": 1e3})


THERAPY = [(0.1, DRUG | {"immune.recruitment": 1}), (0.2, FRACTION | {"immune.recruitment": 0})]
STEERED = {
    **{f"tumor, {grid}": (DISC, values, THERAPY) for grid, values in GRIDS.items()},
    "receptors": (TRAIL, SMALL_MEMBRANE, [(10, {"rule[0].kd": 3000}), (20, {"species[1].diffusion": 0.05})]),
}


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(as_toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


@pytest.mark.parametrize("name", STEERED)
def test_a_steered_run_repeats_from_its_case_on_other_ranks_and_across_a_stop(vivace, tmp_path, name):
    case, values, changes = STEERED[name]
    steered = simulation(case, values | {"accuracy": "reference"})
    for time, change in changes:
        steered.advance(until=time)
        steered.observe()
        steered.set(change)
        steered = steered.copy()
    steered.advance()
    (tmp_path / "case.toml").write_text("".join(f"{key} = {as_toml(value)}\n" for key, value in steered.case.items()))
    repeated = vivace.run("case.toml", "--threads=1", out="whole")
    assert (repeated["state_hash"], repeated["results"]) == (steered.state_hash, steered.result().results)

    vivace.require_mpi()
    for share, ranks in (0.25, 3), (0.75, 1), (1, 3):
        resumed = vivace.run(
            "case.toml", "--threads=1", "--resume", f"--set=time.end={share * steered.end}", ranks=ranks
        )
    assert resumed["state_hash"] == steered.state_hash
