"""Runs an example of each model at two sizes, one ten times the other, and prints their time and memory in Markdown.

    python bench/tenfold.py build/vivace [MODEL ...]

The resolution and the simulated time stay, and the active part grows with the whole, so that tissue at rest does not
flatter the larger run. Times are those of summary.json, by the clock and on one thread: use an idle machine.
"""

import argparse
import json
import math
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


@dataclass(frozen=True)
class Pair:
    example: str
    counted: str  # the line of `vivace check` that has the size
    both: list[str]
    small: list[str]
    large: list[str]


PAIRS = {
    "receptors": Pair(
        "tnf",
        "particles",
        ["replicas=1", "time.end=1ms", "output.average_from=0.5ms"],
        [],
        ["membrane.size=[31623,31623]", "counts={monomer=1920,dimer=26880,ligand=28800}"],
    ),
    "proliferation": Pair("simulate", "founders", [], ["founders=20000"], ["founders=200000"]),
    "agents": Pair(
        "spheroid",
        "cells",
        ["time.end=6h"],
        [],
        ["cells[0].ball.radius=291", "domain.min=[-560,-560,-560]", "domain.max=[560,560,560]"],
    ),
    "tumor": Pair(
        "cube",
        "voxels",
        ["time.end=1day"],
        ["grid.cells=[32,32,32]", "initial[0].box.half=[0.4,0.4,0.4]"],
        ["grid.cells=[64,64,80]", "initial[0].box.half=[0.8,0.8,1]"],
    ),
    "cardiac": Pair(
        "niederer",
        "unknowns",
        # A plane wave. The check for growing modes is set-up, and would take ten times as long as these steps.
        ["time.end=10ms", "stimulus[0].box.max=[1.5,35,6]", "numerics.growth_check=false"],
        [],
        ["mesh.box=[20,35,6]"],
    ),
}


def measure(program: str, case: Path, counted: str, settings: list[str]) -> tuple[float, float, float]:
    """The size, the seconds of solving, and the peak in megabytes."""
    given = [str(case), *(f"--set={setting}" for setting in settings)]
    checked = subprocess.check_output([program, "check", *given], text=True)
    (stated,) = re.findall(rf"^# {counted}: (\d+(?: x \d+)*)", checked, re.MULTILINE)
    size = math.prod(int(factor) for factor in stated.split(" x "))
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "run", *given, "--out", folder, "--device", "cpu", "--threads", "1", "--quiet"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        performance = json.loads(Path(folder, "summary.json").read_text())["performance"]
    return size, performance["solve_seconds"], performance["peak_bytes"] / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("models", nargs="*", default=list(PAIRS))
    given = parser.parse_args()
    print("| example | of | size | seconds | peak MB |\n|---|---|---|---|---|")
    for model in given.models:
        pair = PAIRS[model]
        case = EXAMPLES / model / pair.example / "case.toml"
        small, large = (measure(given.program, case, pair.counted, pair.both + own) for own in (pair.small, pair.large))
        cells = [
            f"{a:{style}} to {b:{style}} ({b / a:.1f} times)"
            for a, b, style in zip(small, large, (",.0f", ".2f", ".1f"), strict=True)
        ]
        print(f"| `{model}/{pair.example}` | {pair.counted} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
