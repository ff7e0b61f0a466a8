"""The example agents/sir: random walkers in a periodic cube, who infect those near them."""

import numpy as np
from numpy.typing import NDArray

from oracles.agents_pairs import pairs_within

SIDE, STRIDE, REACH = 100, 5.7859, 3.2418
INFECTION, RECOVERY = 0.285, 0.00521  # chances in a step


def infected_by_step(seed: int, steps: int = 400) -> NDArray[np.int64]:
    """From step 0 on. Within a step all act at once, and then move."""
    random = np.random.default_rng(seed)
    places = random.uniform(0, SIDE, (2010, 3))
    infected = np.arange(len(places)) < 10
    susceptible = ~infected
    counts = [infected.sum()]
    for _ in range(steps):
        exposed = np.zeros_like(infected)
        near, _ = pairs_within(REACH, places[susceptible], places[infected], SIDE)
        exposed[np.flatnonzero(susceptible)[near]] = True
        chance = random.random(len(places))
        caught = exposed & (chance < INFECTION)
        infected = (infected & (chance >= RECOVERY)) | caught
        susceptible &= ~caught
        heading = random.normal(size=places.shape)
        places = (places + STRIDE * heading / np.linalg.norm(heading, axis=1, keepdims=True)) % SIDE
        counts.append(infected.sum())
    return np.array(counts)
