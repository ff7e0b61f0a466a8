"""Room on the cluster for all of a run's actors at once. Half of them would only wait for the other half."""

import itertools
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ray
from ray.util.placement_group import placement_group, remove_placement_group
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from vivace._ray.box import Box


def on_each_node(resource: str) -> list[int]:
    """What each live node has of "CPU" or "GPU", for those that have any."""
    amounts = (int(node["Resources"].get(resource, 0)) for node in ray.nodes() if node["Alive"])
    return [amount for amount in amounts if amount > 0]


def share(nodes: list[int], actors: int, most: int) -> float:
    """The most of a resource that each actor can have. Ray takes whole numbers, or fractions below 1."""
    for whole in range(min(most, max(nodes, default=1)), 0, -1):
        if sum(amount // whole for amount in nodes) >= actors:
            return whole
    return math.floor(1000 / math.ceil(actors / (sum(nodes) or 1))) / 1000


def reserve(actors: int, threads: int | None, with_gpus: bool) -> tuple[Any, dict[str, float]]:
    """Asks for less while other jobs hold some of the cores. It looks at the nodes anew, since one may have died."""
    most = threads or sys.maxsize
    for attempt in itertools.count():
        bundle = {"CPU": share(on_each_node("CPU"), actors, most)}
        if with_gpus:
            bundle["GPU"] = share(on_each_node("GPU"), actors, 1)
        group = placement_group([bundle] * actors, strategy="SPREAD")
        ready = False
        try:
            if ready := group.wait(10):
                break
        finally:
            if not ready:
                remove_placement_group(group)
        if attempt == 2:
            print(f"waiting for the Ray cluster to have room for {actors} times {bundle}", file=sys.stderr)
        most = max(int(bundle["CPU"]) // 2, 1)
    return group, bundle


@contextmanager
def placed_boxes(count: int, threads: int | None, with_gpus: bool) -> Iterator[tuple[list[Any], int]]:
    """Yields the actors and the threads that each may use, and ends them."""
    group, bundle = reserve(count, threads, with_gpus)
    actor: Any = ray.remote(Box)
    boxes = []
    try:
        for rank in range(count):
            placed = actor.options(
                num_cpus=bundle["CPU"],
                num_gpus=bundle.get("GPU", 0),
                enable_task_events=False,  # a record of each letter would cost more than the letter
                scheduling_strategy=PlacementGroupSchedulingStrategy(group, rank),
            )
            boxes.append(placed.remote(rank))
        yield boxes, threads or math.ceil(bundle["CPU"])
    finally:
        for box in boxes:
            ray.kill(box)
        remove_placement_group(group)
