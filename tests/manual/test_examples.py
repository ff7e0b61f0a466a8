"""Every case under examples/ runs up to its first pause."""

import tomllib

import pytest

from manual.pages import ROOT

# These need a compiler or other runs first, and run to their ends in tests/plugin and tests/studies.
ELSEWHERE = ("plugins/", "studies/scales/")
TABLES = {
    str(file.relative_to(ROOT / "examples")): tomllib.loads(file.read_text())
    for file in ROOT.glob("examples/**/*.toml")
}
CASES = sorted(name for name, table in TABLES.items() if "model" in table and not name.startswith(ELSEWHERE))


@pytest.mark.parametrize("case", CASES)
def test_an_example_starts_without_a_warning(vivace, case):
    shortcut = ["--set=numerics.growth_check=false"] if "mesh" in TABLES[case] else []  # most of a mesh's set-up
    summary = vivace.run(ROOT / "examples" / case, "--max-time=0", "--threads=1", *shortcut, status=None)
    assert summary["performance"]["steps"] > 0
    # The segmentation's comment explains its warning.
    assert [warning for warning in summary["warnings"] if "rim is not resolved" not in warning] == []
