"""Two equal cells under the cortex force of docs/agents.md, by forward Euler."""

import math


def distance_after(steps: int, distance: float = 5, radius: float = 5, dt: float = 0.01, mass: float = 1) -> float:
    reach = radius + 1.5
    for _ in range(steps):
        overlap = max(2 * reach - distance, 0)
        distance += 2 * dt * (2 * overlap - math.sqrt(overlap * reach / 2)) / mass
    return distance
