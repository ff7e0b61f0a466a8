"""The form's edits change a key, and leave the rest of the file as its author wrote it."""

import copy
import tomllib
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
CASE = """# A title
model = "cardiac"   # which

[mesh]
box = [
  20,  # long
  7,
]
"odd = #key" = 'a # b'  # kept

[[probe]]
name = "first"  # of two

[[probe]]
name = "second"  # and last
at.x = 1
"""


def test_only_the_edited_lines_change(bench):
    def edited(*path, **value):
        return bench.call("edit", path="case.toml", text=CASE, edits=[{"path": path, **value}])["text"]

    assert edited("model", value="tumor") == CASE.replace('"cardiac"', '"tumor"')
    assert edited("seed", value=2) == CASE.replace("# which\n", "# which\nseed = 2\n")
    assert edited("mesh", "odd = #key", value=1) == CASE.replace("'a # b'", "1")
    assert edited("mesh", "box", 1, value=8) == CASE.replace("  7,", "  8,")
    assert edited("mesh", "box", 2, value=3) == CASE.replace("  7,\n", "  7,\n  3,\n")
    assert edited("mesh", "box", 1) == CASE.replace("7,", "")
    assert edited("probe", 0) == CASE.replace('[[probe]]\nname = "first"  # of two\n\n', "")
    assert edited("probe", 1, "at", "y", value=2) == CASE + "at.y = 2\n"
    assert edited("probe", 2, value={"name": 'a "b"\n'}) == CASE + '\n[[probe]]\nname = "a \\"b\\"\\n"\n'
    assert edited("time", "end", value="2 s") == CASE + '\n[time]\nend = "2 s"\n'
    assert edited("absent", "too") == CASE


def paths_in(tree, path=()):
    for step, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield (*path, step)
        if isinstance(value, dict | list):
            yield from paths_in(value, (*path, step))


def test_any_key_of_an_example_can_be_set_or_removed(bench):
    for name in ["agents/t_cells", "cardiac/varp", "tumor/therapy"]:
        text = "\ufeff" + (EXAMPLES / name / "case.toml").read_text().replace("\n", "\r\n")
        tree = tomllib.loads(text[1:])
        for path in paths_in(tree):
            for change in [{}, {"value": 1.5}]:
                wanted = parent = copy.deepcopy(tree)
                for step in path[:-1]:
                    parent = parent[step]
                if change and isinstance(parent[path[-1]], dict | list):
                    continue
                parent.__setitem__(path[-1], 1.5) if change else parent.pop(path[-1])
                result = bench.call("edit", path="case.toml", text=text, edits=[{"path": path, **change}])["text"]
                assert tomllib.loads(result.removeprefix("\ufeff")) == wanted, path
                assert text.splitlines()[0] in result, path
