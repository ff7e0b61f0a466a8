"""The peak memory of the largest rank, through set-up, output and a checkpoint. Ranks may outnumber the cores.

bench/rank_memory.py --ranks 1 4 16 [MODEL ...]
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

CASES = {
    "cardiac": """
        mesh = { box = [16, 16, 16], spacing = 0.25 }
        time.end = 0.2
        numerics.growth_check = false
        output = { every = 0.2, fields = ["voltage"] }
        stimulus = [{ box = { min = [0, 0, 0], max = [1, 99, 99] }, amplitude = 50 }]""",
    "tumor": """
        grid = { cells = [192, 192, 192], spacing = 0.02 }
        time = { end = 0.01, step = 0.005 }
        output.every = 0.01
        initial.ball = { center = [1.92, 1.92, 1.92], radius = 1 }""",
    "agents": """
        domain = { min = [-1000, -1000, -1000], max = [1000, 1000, 1000] }
        time.end = 1
        output = { every = 1, cells = "last" }
        type.cell = {}
        cells = [{ lattice = { count = [128, 128, 128], spacing = 15, jitter = 2 } }]""",
}


def peak_bytes(program: Path, model: str, ranks: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "case.toml").write_text(f'model = "{model}"{CASES[model]}')
        launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []
        options = ["--device=cpu", "--threads=1", "--quiet", "--out=results"]
        subprocess.run([*launcher, str(program), "run", "case.toml", *options], cwd=folder, check=True)
        return float(json.loads((folder / "results/summary.json").read_text())["performance"]["peak_bytes"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", default=list(CASES))
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 4, 16])
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/vivace")
    options = parser.parse_args()
    for model in options.models:
        peaks = (f"{peak_bytes(options.program.resolve(), model, ranks) / 1e6:.0f} MB" for ranks in options.ranks)
        print(model, *peaks, sep="\t", flush=True)


if __name__ == "__main__":
    main()
