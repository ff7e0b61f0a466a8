"""Times Finitewave's TP06 on Niederer's slab, and `vivace bench cardiac-cpu` right after it, on one core each.

pip install finitewave && python bench/cardiac_finitewave.py build/vivace
"""

import json
import subprocess
import sys
import time

import finitewave as fw

SPACING, STEP = 0.25, 0.02
NODES = (81, 29, 13)


def finitewave_seconds(end: float) -> float:
    tissue = fw.CardiacTissue([count + 2 for count in NODES])  # its outermost layer is empty
    stimuli = fw.StimSequence()
    stimuli.add_stim(fw.StimCurrentCoord(0, 35.714, 2, 1, 8, 1, 8, 1, 8))
    model = fw.TenTusscherPanfilov2006()
    model.dt, model.dr, model.t_max, model.prog_bar = STEP, SPACING, end, False
    model.cardiac_tissue, model.stim_sequence = tissue, stimuli
    model.initialize()
    model.t_max = 1.0
    model.run(initialize=False, num_of_threads=1)  # compiles its kernels
    model.t_max = 1.0 + end
    start = time.process_time()
    model.run(initialize=False, num_of_threads=1)
    return time.process_time() - start


def main() -> None:
    end = 10.0
    theirs = 1e9 * finitewave_seconds(end) / (end / STEP) / (NODES[0] * NODES[1] * NODES[2])
    command = [sys.argv[1], "bench", "cardiac-cpu", "--threads", "1", "--json"]
    facts = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    facts |= {"finitewave_ns_per_cell_step": theirs, "times_finitewave": theirs / facts["ns_per_cell_step"]}
    print(json.dumps(facts, indent=1))


if __name__ == "__main__":
    main()
