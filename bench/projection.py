"""Fits a cost model to `vivace bench scaling`, shows how well it fits, and projects it to many GPUs.

    mpirun --bind-to core -n 16 vivace bench scaling --threads 1 --device cpu --json > 16.json  # and on fewer
    bench/projection.py 4.json 8.json 16.json

docs/clusters.md explains the model.
"""

import argparse
import json
import math
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Network:
    latency: float  # s
    bandwidth: float  # bytes a second, for one rank


@dataclass(frozen=True)
class Step:
    """Of the busiest rank."""

    ranks: int
    alone: float  # seconds
    bytes: float
    messages: float
    gathers: float
    network: Network

    def traffic(self) -> float:
        latencies = self.messages + self.gathers * math.log2(self.ranks)
        return latencies * self.network.latency + 3 * self.bytes / self.network.bandwidth  # pack, send and unpack

    def exposure(self) -> float:
        """What waiting for the slowest rank is taken to be in proportion to."""
        return self.alone * math.log2(self.ranks)

    def seconds(self, straggling: float) -> float:
        return self.alone + straggling * self.exposure() + self.traffic()


@dataclass(frozen=True)
class Problem:
    title: str
    size: float  # voxels, tetrahedra or cells
    benchmark_size: float
    seconds_each: float  # in a step on one H200, from docs/performance.md
    bytes_each: float


PROBLEMS = {
    "tumor": Problem("tumor, 4096³ voxels", 4096**3, 384**3, 0.75e-9, 78),
    "cardiac": Problem("heart of 200 cm³ at 0.1 mm, in re-entry", 1.2e9, 6 * 64**3, 0.045e-9, 231),
    "agents": Problem("1e11 cells", 1e11, 128**3, 1 / 3.75e9, 261),
}
CLUSTER = Network(latency=5e-6, bandwidth=25e9)  # assumed: a link of 200 Gbit/s for each GPU
GPU_BYTES = 140e9
GPUS = (8, 32, 64, 128, 256, 512)


def read(files: list[Path]) -> dict[tuple[str, str, int], tuple[Step, float]]:
    """By model, kind of scaling and ranks; with the measured time."""
    runs = {}
    for file in files:
        facts = json.loads(file.read_text())
        network = Network(facts["message_seconds"], facts["bytes_per_second"])
        for model in PROBLEMS:
            for kind, run in facts[model].items():
                if kind == "weak" and run == facts[model]["strong"]:
                    continue
                traffic = (run["bytes_a_step"], run["messages_a_step"], run["gathers_a_step"])
                step = Step(facts["ranks"], run["seconds_a_step_apart"], *traffic, network)
                runs[model, kind, step.ranks] = step, run["seconds_a_step"]
    return runs


def fitted_straggling(runs: list[tuple[Step, float]]) -> float:
    """By least squares of the relative error."""
    terms = [(step.exposure() / measured, 1 - step.seconds(0) / measured) for step, measured in runs]
    return sum(x * y for x, y in terms) / sum(x * x for x, _ in terms)


def projected(problem: Problem, measured: Step, gpus: int) -> Step:
    """A rank keeps its count of messages, and its bytes grow with the surface of its part."""
    part = problem.size / gpus
    surface = (part / (problem.benchmark_size / measured.ranks)) ** (2 / 3)
    return replace(
        measured, ranks=gpus, alone=part * problem.seconds_each, bytes=measured.bytes * surface, network=CLUSTER
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    runs = read(parser.parse_args().files)
    straggling = fitted_straggling(list(runs.values()))
    print(f"straggling {straggling:.3f}")
    for (model, kind, ranks), (step, measured) in sorted(runs.items()):
        error = step.seconds(straggling) / measured - 1
        print(f"{model} {kind} on {ranks}: efficiency {step.alone / measured:.0%}; the model's time is {error:+.0%}")

    print("\n| projection |", " | ".join(map(str, GPUS)), "|\n" + "|---" * (1 + len(GPUS)) + "|")
    most = max(ranks for _, _, ranks in runs)
    for model, problem in PROBLEMS.items():
        steps = [projected(problem, runs[model, "strong", most][0], gpus) for gpus in GPUS]
        cells = [
            f"{1e3 * step.seconds(straggling):.3g} ms, {step.alone / step.seconds(straggling):.0%}"
            if problem.size * problem.bytes_each <= step.ranks * GPU_BYTES
            else "no room"
            for step in steps
        ]
        print(f"| {problem.title} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
