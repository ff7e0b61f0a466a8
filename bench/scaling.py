"""Strong and weak scaling, peak memory and traffic, on ranks of one core each.

    bench/scaling.py --ranks 1 4 16 [--memory-only] [MODEL ...]

Strong efficiency is the time of N independent runs of an Nth of the problem, started together, over the time of the
whole on N ranks; so what the ranks lose to shared caches and memory is not held against the halos. Weak efficiency
is the same ratio for N times the smallest part.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

Performance = dict[str, float]
Sides = list[float]


def cardiac(sides: Sides) -> str:
    return f"""model = "cardiac"
        mesh = {{ box = {[16 * side for side in sides]}, spacing = 0.25 }}
        time.end = 4
        numerics.lazy_steps = 1
        output = {{ every = 4, fields = ["voltage"] }}
        stimulus = [{{ box = {{ min = [0, 0, 0], max = [1, 99, 99] }}, amplitude = 50 }}]"""


def tumor(sides: Sides) -> str:
    return f"""model = "tumor"
        grid = {{ cells = {[round(192 * side) for side in sides]}, spacing = 0.02 }}
        time = {{ end = 0.05, step = 0.005 }}
        output.every = 0.05
        initial.ball = {{ center = {[1.92 * side for side in sides]}, radius = {min(sides)} }}"""


def agents(sides: Sides) -> str:
    half = [1000 * side for side in sides]
    return f"""model = "agents"
        domain = {{ min = {[-length for length in half]}, max = {half} }}
        time.end = 2
        output = {{ every = 2, cells = "last" }}
        type.cell = {{}}
        cells = [{{ lattice = {{ count = {[round(128 * side) for side in sides]}, spacing = 15, jitter = 2 }} }}]"""


CASES: dict[str, Callable[[Sides], str]] = {"cardiac": cardiac, "tumor": tumor, "agents": agents}


def part(parts: int) -> Sides:
    """The sides of one of 2^n equal parts of a unit cube."""
    halvings = parts.bit_length() - 1
    return [0.5 ** ((halvings + axis) // 3) for axis in range(3)]


def measure(program: Path, case: str, ranks: int, copies: int = 1) -> Performance:
    """Of the slowest copy."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "case.toml").write_text(case)
        launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []
        command = [*launcher, str(program), "run", "case.toml", "--device=cpu", "--threads=1", "--quiet"]
        runs = [subprocess.Popen([*command, f"--out={copy}"], cwd=folder) for copy in range(copies)]
        if any([run.wait() for run in runs]):
            raise SystemExit("a run failed")
        found: list[Performance] = [
            json.loads(file.read_text())["performance"] for file in folder.glob("*/summary.json")
        ]
        return max(found, key=lambda performance: performance["solve_seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", default=list(CASES))
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8, 16], choices=[2**n for n in range(7)])
    parser.add_argument("--memory-only", action="store_true", help="for a machine with fewer cores than ranks")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/vivace")
    options = parser.parse_args()
    program, most = options.program.resolve(), max(options.ranks)
    for model in options.models:
        case = CASES[model]
        for ranks in options.ranks:
            whole = measure(program, case(part(1)), ranks)
            row: dict[str, object] = {"model": model, "ranks": ranks, "peak_MB": round(whole["peak_bytes"] / 1e6)}
            for name in ("sent_bytes", "sent_messages", "gathers"):
                row[f"{name}_a_step"] = round(whole.get(name, 0) / whole["steps"], 1)
            if not options.memory_only:
                row["seconds"] = round(whole["solve_seconds"], 3)
                apart = measure(program, case(part(ranks)), 1, ranks)
                row["strong"] = round(apart["solve_seconds"] / whole["solve_seconds"], 3)
                smallest = measure(program, case(part(most)), 1, ranks)
                grown = measure(program, case(part(most // ranks)), ranks)
                row["weak"] = round(smallest["solve_seconds"] / grown["solve_seconds"], 3)
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
