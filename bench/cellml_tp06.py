"""Times TP06 as imported from its CellML file against the built-in cell, on one core, at reference accuracy.

python bench/cellml_tp06.py build/vivace ten_tusscher_model_2006_epi.cellml

The two take turns, and each one's least CPU time counts, less that of a run of one step, so that other work on the
machine and the set-up matter little.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SLAB = Path(__file__).parents[1] / "examples/cardiac/niederer/case.toml"
STEP, END, ROUNDS = 0.02, 10.0, 5
# Finite elements leave the cell model the larger share of a step; finite volumes are the default.
WORKLOADS = {"fem": ["numerics.scheme=fem", "mesh.spacing=0.25"], "fv": ["numerics.scheme=fv", "mesh.spacing=0.5"]}


def cpu_seconds(program: str, settings: list[str]) -> float:
    options = [word for setting in ["accuracy=reference", "output.fields=[]", *settings] for word in ("--set", setting)]
    with tempfile.TemporaryDirectory() as out:
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        command = [program, "run", str(SLAB), "--plugins", "--device", "cpu", "--threads", "1", "--out", out]
        subprocess.run([*command, *options], check=True, capture_output=True)
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def main() -> None:
    program, file = sys.argv[1], str(Path(sys.argv[2]).resolve())
    subprocess.run([program, "compile", file, "--device", "cpu"], check=True, stdout=sys.stderr)
    cells = {"built_in": [], "imported": [f"region=[{{ cell.plugin = {json.dumps(file)} }}]"]}
    for name, workload in WORKLOADS.items():
        times: dict[tuple[str, float], list[float]] = {(cell, end): [] for cell in cells for end in (STEP, END)}
        for _ in range(ROUNDS):
            for (cell, end), seconds in times.items():
                seconds.append(cpu_seconds(program, [*workload, *cells[cell], f"time.end={end}"]))
        least = {cell: min(times[cell, END]) - min(times[cell, STEP]) for cell in cells}
        print(json.dumps({"scheme": name, **least, "ratio": least["imported"] / least["built_in"]}))


if __name__ == "__main__":
    main()
