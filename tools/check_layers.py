"""Checks that a folder includes only the folders before it, and that models are independent and free of #if."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The parts of each folder, from the lowest to the highest. "." stands for the files that lie in the folder itself, and
# those joined by "|" may not include each other.
ORDER = {
    ".": "core device comm numerics io engine models plugin|catalog benchmarks|study",
    "numerics": ". sparse|fitting|grid multigrid blocks",
    "io": ". text|hdf5 meshes|images|cytometry|particles",
    "engine": "context state|plugins output case run .",
    "models/agents": "state mechanics phenotype domain setup substances tissue stages|output|physicell .",
    "models/cardiac": "mesh operator observe adaptive ionic monodomain population setup tasks .",
    "models/cardiac/tasks": "tissue|cell|varp",
    "models/proliferation": "cytometry branching lineages experiment forward|fit|peaks .",
    "models/receptors": "system dynamics|points output simulate|analyze .",
    "models/tumor": "grid setup output equations mixture .",
    "study": "workers . sweep|calibrate",
}


def may_include(own: Path, other: Path) -> bool:
    """Whether a file in the folder `own` may include one in `other`. Folders that ORDER lacks are independent."""
    shared = next(folder for folder in (own, *own.parents) if other.is_relative_to(folder))
    mine, theirs = ((folder.relative_to(shared).parts or ".")[0] for folder in (own, other))
    if mine == theirs:
        return True
    steps = ORDER.get(str(shared), "").split()
    height = {part: step for step, parts in enumerate(steps) for part in parts.split("|")}
    return mine in height and theirs in height and height[theirs] < height[mine]


def faults(root: Path) -> Iterator[str]:
    for file in sorted(path for path in root.rglob("*") if path.is_file()):
        own = file.relative_to(root).parent
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if own.is_relative_to("models") and re.match(r"\s*#\s*if", line):
                yield f"{file}:{number}: a model must not depend on the preprocessor"
            include = re.match(r'#include "vivace/(.+)"', line)
            if include and not may_include(own, Path(include[1]).parent):
                yield f"{file}:{number}: by the order in tools/check_layers.py, {own} must not include {include[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1] if sys.argv[1:] else "src/vivace"))) or None)
