"""Checks that a folder includes only the folders before it, and that models are independent and free of #if."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["core", "device", "comm", "numerics", "io", "engine", "models", "plugin", "catalog", "benchmarks", "study"]


def faults(root: Path) -> Iterator[str]:
    for file in sorted(path for path in root.rglob("*") if path.is_file()):
        own = file.relative_to(root).parts
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if own[0] == "models" and re.match(r"\s*#\s*if", line):
                yield f"{file}:{number}: a model must not depend on the preprocessor"
            if include := re.match(r'#include "vivace/(.+)"', line):
                other = Path(include[1]).parts
                if LAYERS.index(other[0]) > LAYERS.index(own[0]):
                    yield f"{file}:{number}: {own[0]} must not include {other[0]}"
                elif own[0] == other[0] == "models" and own[1] != other[1]:
                    yield f"{file}:{number}: one model must not include another"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1] if sys.argv[1:] else "src/vivace"))) or None)
