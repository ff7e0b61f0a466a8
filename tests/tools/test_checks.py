"""The checks of the code find what they are there to find."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / "tools"
FAULTY = """
int null_dereference(bool known, int* value) { return *(known ? value : nullptr); }
int division_by_zero(int count) { return count == 0 ? 1 / count : 0; }
int use_after_free() {
    int* value = new int(1);
    delete value;
    return *value;
}
"""


@pytest.mark.skipif(not shutil.which("clang-tidy"), reason="needs clang-tidy, which `make lint` installs")
def test_the_analyzer_follows_paths(tmp_path):
    (tmp_path / "faulty.cpp").write_text(FAULTY)
    done = subprocess.run([TOOLS / "analyze.py", tmp_path / "faulty.cpp"], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    for check in ("core.NullDereference", "core.DivideZero", "cplusplus.NewDelete"):
        assert check in done.stdout


@pytest.mark.parametrize(
    ("own", "other", "allowed"),
    [
        ("engine/run", "engine/state", True),
        ("engine/state", "engine/run", False),
        ("engine/state", "engine", False),
        ("models/cardiac", "models/cardiac/ionic", True),
        ("models/cardiac/ionic", "models/cardiac", False),
        ("models/cardiac/ionic", "models/tumor/grid", False),
        ("models/sixth", "engine/run", True),
        ("study/sweep", "study/calibrate", False),
    ],
)
def test_a_folder_includes_only_those_below_it(tmp_path, own, other, allowed):
    (tmp_path / own).mkdir(parents=True)
    (tmp_path / own / "file.hpp").write_text(f'#include "vivace/{other}/other.hpp"\n')
    done = subprocess.run([sys.executable, TOOLS / "check_layers.py", tmp_path], capture_output=True, check=False)
    assert (done.returncode == 0) == allowed
