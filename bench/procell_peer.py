"""Times ProCell beside Vivace, in CPU seconds on one core.

    pip install procell
    python bench/procell_peer.py build/vivace [HISTOGRAM]

Without a histogram it uses the founders of `vivace bench proliferation-fit`.
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import NormalDist, median

from procell.procell_core import Simulator


def generated_histogram() -> str:
    up_to = [round(60000 * NormalDist(770, 80).cdf(channel)) for channel in range(1024)] + [60000]
    return "".join(f"{10 ** (i / 256)}\t{up_to[i + 1] - up_to[i]}\n" for i in range(1024))


def procell_seconds(histogram: Path) -> float:
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        Simulator().simulate(
            path=str(histogram),
            types=["quiescent", "slow", "fast"],
            proportions={"quiescent": 0.06, "slow": 0.47, "fast": 0.47},
            div_mean={"quiescent": sys.float_info.max, "slow": 63.7, "fast": 41.1},
            div_std={"quiescent": 0, "slow": 28.9, "fast": 14.3},
            time_max=240,
            phi=11,
            synchronous_start=False,
        )
    return time.process_time() - start


def bench(program: str, name: str) -> dict[str, float]:
    command = [program, "bench", name, "--json", "--device", "cpu", "--threads", "1"]
    return dict(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        histogram = Path(scratch, "founders.txt")
        histogram.write_text(Path(sys.argv[2]).read_text() if sys.argv[2:] else generated_histogram())
        peer = median(procell_seconds(histogram) for _ in range(3))
    fit = bench(sys.argv[1], "proliferation-fit")["cpu_seconds_per_fit"]
    growth = bench(sys.argv[1], "proliferation-gpu")
    simulation = growth["cpu_seconds"] / growth["simulations"]
    print(f"ProCell, one simulation  {peer:.3g} s")
    print(f"Vivace, one simulation   {simulation:.3g} s: {peer / simulation:.0f} in that time")
    print(f"Vivace, one whole fit    {fit:.3g} s: {peer / fit:.0f} in that time")


if __name__ == "__main__":
    main()
