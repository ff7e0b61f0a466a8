"""Follows each page of the manual as a reader would: its shell blocks, in order, in one folder.

A shell block is fenced as `sh` or `bash`, or is indented and does not begin with a formula (a line with " = ").
A fence whose language is followed by a name, as in "```toml heart/scar.toml", is saved under that name.
One fenced as `python` is run as a script.
Each run stops at its first pause, or under the mark `slow` goes to its end; see stand_ins.sh.
"""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from manual.pages import PAGES, ROOT, tokens_of

NOT_RUN = {
    r"^make\b": "CI itself is these",
    r"^(pip|cmake|conda) ": "installs; tests/python/test_install.py has those of pip and CMake",
    r"--ray\b": "tests/python/test_ray.py starts a Ray and joins one, away from the network",
    r"\b(CASE|STUDY|DIR|FILE)\b": "a synopsis",
    r"vivace bench \w|\bbench/": "benchmarks",
    r"vivace-tests|\bpytest\b": "the tests themselves",
}


def script_of(page):
    script = []
    for token in tokens_of(page):
        language, _, name = token.info.partition(" ")
        lines = token.content.splitlines()
        commands = [line for line in lines if not any(re.search(pattern, line) for pattern in NOT_RUN)]
        if name:
            script.append(f"printf %s {shlex.quote(token.content)} > {shlex.quote(name)}")
        elif language == "python":
            script.append(f'"$VIVACE_PYTHON" -c {shlex.quote(token.content)}')
        elif commands and (language in ("sh", "bash") or (token.type == "code_block" and " = " not in lines[0])):
            script += ["(", *commands, ")"]  # a block may `exit`
    return "\n".join(script)


def bring_files(script, page, folder, shared):
    """Those that the page expects its reader to have. `shared` is a function, since asking for it may skip the test."""
    if re.search(r"(run|check) case\.toml", script) and not re.search(r"(--out|>) case\.toml", script):
        shutil.copy(ROOT / "examples/agents/division/case.toml", folder)
    if "ohara_rudy_2011.cellml" in script:
        shutil.copy(shared() / "data/cardiac/cellml/ohara_rudy_2011_endo.cellml", folder / "ohara_rudy_2011.cellml")
        (folder / "case.toml").write_text(next(token.content for token in tokens_of(page) if token.info == "toml"))
    if "PhysiCell_settings.xml" in script:
        for place in (folder, folder / "config"):
            shutil.copytree(shared() / "data/agents/physicell_samples/rules_sample", place, dirs_exist_ok=True)
    if "model.prc" in script:
        shutil.copytree(shared() / "data/proliferation/aml", folder, dirs_exist_ok=True)
        shutil.copy(shared() / "data/proliferation/procell_projects/model2.prc", folder / "model.prc")
    if "lv.pts" in script:
        shutil.copytree(shared() / "data/cardiac/carp", folder, dirs_exist_ok=True)


def follow(vivace, script, length):
    """Requires that every command succeeds."""
    vivace.environment |= {
        "PROGRAM": str(vivace.path),
        "LENGTH": length,
        "VIVACE_CACHE": str(vivace.folder / "cache"),
        "VIVACE_PYTHON": sys.executable,
        "PYTHONPATH": str(ROOT / "build/python"),
    }
    vivace("-c", Path(__file__).with_name("stand_ins.sh").read_text() + script, program="bash")


@pytest.mark.parametrize("length", ["brief", pytest.param("whole", marks=pytest.mark.slow)])
@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)])
def test_a_pages_commands_run(vivace, page, length, request, tmp_path):
    script = script_of(page)
    if "mpirun" in script:
        vivace.require_mpi()
    bring_files(script, page, tmp_path, lambda: request.getfixturevalue("shared"))
    follow(vivace, script, length)


@pytest.mark.parametrize("script", ["vivace rnu", "vivace run none.toml && true", "vivace serve --port none", "false"])
def test_a_wrong_command_would_be_noticed(vivace, script):
    with pytest.raises(AssertionError):
        follow(vivace, f"(\n{script}\ntrue\n)\ntrue", "brief")
