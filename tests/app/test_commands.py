"""The commands that every model shares."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted(str(case.parent.relative_to(ROOT / "examples")) for case in ROOT.glob("examples/*/*/case.toml"))
MODELS = sorted(folder.name for folder in (ROOT / "src/vivace/models").iterdir())


@pytest.mark.parametrize("example", EXAMPLES)
def test_examples_are_valid_and_fit_their_schema(vivace, tmp_path, example):
    assert example in vivace("new").out
    vivace("new", example, "mine")
    assert "already exists" in vivace("new", example, "mine", status=2).err
    schema = json.loads(vivace("schema", example.split("/")[0]).out)
    jsonschema.validate(tomllib.loads((tmp_path / "mine/case.toml").read_text()), schema)
    jsonschema.validate(tomllib.loads(vivace("check", "mine/case.toml").out), schema)


@pytest.mark.parametrize("model", MODELS)
def test_reference_pages_are_current(vivace, model):
    assert vivace("schema", model, "--markdown").out == (ROOT / f"docs/{model}-keys.md").read_text(), "run make docs"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a command"),
        (["run", "missing.toml"], "cannot read missing.toml"),
        (["run", "case.toml", "--device", "cuda:99"], "--device cuda:99"),
        (["run", "case.toml", "--max-time", "5m"], "is not a time"),
        (["run", "case.toml", "--resume", "--force"], "excludes"),
        (["run", "case.toml", "--set", "model=cardaic"], 'did you mean "cardiac"?'),
        (["bench", "cardiac-gup"], 'did you mean "cardiac-gpu"?'),
        (["inspect", "case.toml"], "not a kind of file"),
        (["report", "."], "holds no results"),
    ],
)
def test_bad_commands_have_status_2(vivace, tmp_path, arguments, message):
    (tmp_path / "case.toml").write_text('model = "cardiac"\ntask = "cell"')
    assert message in vivace(*arguments, status=2).err
    assert [file.name for file in tmp_path.iterdir()] == ["case.toml"]


def test_the_layer_check_finds_an_upward_include(tmp_path):
    (tmp_path / "core").mkdir()
    (tmp_path / "core/a.hpp").write_text('#include "vivace/engine/run.hpp"')
    check = subprocess.run([sys.executable, ROOT / "tools/check_layers.py", tmp_path], capture_output=True, check=False)
    assert check.returncode == 1 and b"core must not include engine" in check.stderr
