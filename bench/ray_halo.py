"""What exchanging halos through Ray costs. It starts a Ray of its own, on loopback.

    python bench/ray_halo.py 2 1 1 [--cells 500000] [--steps 100] [--repeats 3]

The workload is the crowded block of `vivace bench agents-cpu`, run in turn by one thread and by an actor for each box.
Both are timed from the end of set-up to the last checkpoint, in processor time, so that other people's load counts
little. Ray's time is that of the actors, the driver and all of Ray's own processes, and its overhead is the share of
that which the one thread does not need.
"""

import argparse
import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import vivace
from vivace._ray.cluster import connected


def block(boxes: list[int], side: int, steps: int) -> dict[str, Any]:
    half = [7 * side * count + 60 for count in boxes]
    return {
        "model": "agents",
        "lineage": False,
        "domain": {"min": [-length for length in half], "max": half, "boxes": boxes},
        "time": {"end": 0.1 * steps},
        "type": {"cell": {"cycle": "none", "set": {"apoptosis": 0}}},
        "cells": {"lattice": {"count": [side * n for n in boxes], "spacing": 14, "jitter": 2, "disorder": "residues"}},
        "output": {"every": 0.1 * steps, "cells": "none"},
    }


def family_seconds() -> dict[int, float]:
    """The processor time of this process and of each below it."""
    parents, ticks = {}, {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            process, fields = int(file.parent.name), file.read_text().rpartition(")")[2].split()
            parents[process], ticks[process] = int(fields[1]), int(fields[11]) + int(fields[12])
    family = [os.getpid()]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return {member: ticks[member] / os.sysconf("SC_CLK_TCK") for member in family}


def timed(case: dict[str, Any], on_ray: bool) -> tuple[float, float, str | None]:
    """The processor time, the wall-clock time and the hash."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        running = pool.submit(vivace.run, case, folder, device="cpu", threads=1, quiet=True, ray=on_ray)
        readings = []
        for sign in ("case.toml", "checkpoint"):
            while not (Path(folder, sign).exists() or running.done()):
                time.sleep(0.05)
            readings.append((family_seconds(), time.monotonic()))
        (before, start), (after, end) = readings
        used = sum(after[process] - before.get(process, 0) for process in after)
        return used, end - start, running.result().state_hash


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("boxes", type=int, nargs=3)
    parser.add_argument("--cells", type=int, default=500_000, help="in each box, rounded to a cube")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    side = round(given.cells ** (1 / 3))
    case = block(given.boxes, side, given.steps)
    shares = []
    for _ in range(given.repeats):
        alone, wall_alone, expected = timed(case, on_ray=False)
        with connected():
            on_ray, wall_on_ray, found = timed(case, on_ray=True)
        if found != expected:
            raise SystemExit("the hashes differ")
        shares.append(1 - alone / on_ray)
        print(
            f"one thread {alone:.2f} s, Ray {on_ray:.2f} s: overhead {shares[-1]:.1%}. "
            f"Wall clock {wall_alone:.2f} and {wall_on_ray:.2f} s, at a load of {os.getloadavg()[0]:.1f}",
            flush=True,
        )
    print(f"{side**3} cells a box: median overhead {statistics.median(shares):.1%}")


if __name__ == "__main__":
    main()
