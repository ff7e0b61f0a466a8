"""The oracles give the numbers that tests/models/agents holds the model to."""

import numpy as np
import pytest
from pytest import approx

from oracles import agents_cortex, agents_epidemic, agents_spheroid


def test_the_cortex_pairs_distances():
    assert [agents_cortex.distance_after(steps) for steps in (10, 100)] == approx([6.880472, 11.666841], abs=1e-6)


@pytest.mark.slow
def test_the_epidemics_course():
    infected = np.array([agents_epidemic.infected_by_step(seed) for seed in range(20)])
    for step, mean, sd in [(50, 277, 52), (100, 1387, 49), (150, 1365, 32), (250, 821, 25), (400, 382, 19)]:
        assert infected[:, step].mean() == approx(mean, abs=sd)
        assert infected[:, step].std(ddof=1) == approx(sd, rel=0.5)


@pytest.mark.slow
def test_the_spheroids_day():
    live, radius, oxygen = np.mean([agents_spheroid.after_a_day(seed) for seed in range(2)], axis=0)
    assert (live, radius, oxygen) == (approx(2179, rel=0.04), approx(86.59, rel=0.015), approx(8.83, rel=0.03))
