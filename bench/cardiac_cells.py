"""Times a beat of Niederer's slab with each built-in cell, and with any CellML files, as multiples of TP06's time.

python bench/cardiac_cells.py build/vivace [--device cuda --spacing 0.05] [FILE.cellml...]

The cells take turns, and each one's least time counts, so that other work on the machine matters little. On a CPU
that is the time of one core, less the set-up.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SLAB = Path(__file__).parents[1] / "examples/cardiac/niederer/case.toml"
# Finite elements leave the cell model the larger share of a step; finite volumes are the default.
SCHEMES = {"fem": 1, "fv": 2}  # and their spacings, as multiples of the one that is given
ENDS = {"fast": 500, "reference": 20}  # ms

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("program")
parser.add_argument("files", nargs="*", type=Path)
parser.add_argument("--device", default="cpu")
parser.add_argument("--spacing", type=float, default=0.25)
parser.add_argument("--rounds", type=int, default=3)
arguments = parser.parse_intermixed_args()


def seconds(settings: list[str]) -> float:
    options = [f"--set={setting}" for setting in ["output.fields=[]", "numerics.growth_check=false", *settings]]
    with tempfile.TemporaryDirectory() as out:
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        command = [arguments.program, "run", SLAB, "--plugins", "--device", arguments.device, "--threads=1"]
        subprocess.run([*command, "--out", out, *options], check=True, capture_output=True)
        busy = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        times = json.loads(Path(out, "summary.json").read_text())["performance"]
    solving: float = times["solve_seconds"]
    return solving if arguments.device != "cpu" else busy * solving / (solving + times["setup_seconds"])


cells = {name: f'model = "{name}"' for name in ("tp06", "ord", "courtemanche", "mitchell_schaeffer")}
for file in arguments.files:
    subprocess.run([arguments.program, "compile", file, "--device", arguments.device], check=True, stdout=sys.stderr)
    cells[file.stem] = f"plugin = {json.dumps(str(file.resolve()))}"
for accuracy, end in ENDS.items():
    for scheme, multiple in SCHEMES.items():
        workload = [f"accuracy={accuracy}", f"time.end={end}", f"numerics.scheme={scheme}"]
        workload.append(f"mesh.spacing={multiple * arguments.spacing}")
        rounds = [
            {name: seconds([*workload, f"region=[{{ cell.{cell} }}]"]) for name, cell in cells.items()}
            for _ in range(arguments.rounds)
        ]
        least = {name: min(each[name] for each in rounds) for name in cells}
        ratios = {name: round(time / least["tp06"], 2) for name, time in least.items()}
        print(json.dumps({"accuracy": accuracy, "scheme": scheme, "tp06_seconds": least["tp06"]} | ratios), flush=True)
