#!/usr/bin/env python3
"""Runs Clang's static analyzer on the sources that have changed, or with --all on every one, or on those named.

It follows paths only in the file that it is given, so it cannot take the build's units of a whole folder. A change
counts from where this branch left origin/main, or else from the last commit but one.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parent.parent
MOST_CHANGED = 30  # so that a move of many files does not cost CI an hour
# A sixth of the usual effort for each function, most of which goes to paths through the libraries.
LIMITS = "max-nodes=40000"


def git(*words: str) -> list[str]:
    return subprocess.run(["git", *words], cwd=ROOT, capture_output=True, text=True, check=False).stdout.split()


def all_sources() -> list[Path]:
    stand_ins = set(ROOT.glob("src/vivace/*/no_*.cpp"))  # which this build leaves out
    names = git("ls-files", "--cached", "--others", "--exclude-standard", "src/*.cpp", "app/*.cpp", "python/*.cpp")
    return [ROOT / name for name in names if (ROOT / name).exists() and ROOT / name not in stand_ins]


def changed_sources() -> list[Path]:
    """The latest first. A header stands for the source of its name."""
    fork = git("merge-base", "HEAD", "origin/main")
    base = fork[0] if fork and fork != git("rev-parse", "HEAD") else "HEAD~"
    names = git("ls-files", "--others", "--exclude-standard") + git("diff", "--name-only", "HEAD")
    names += git("log", "--name-only", "--format=", f"{base}..")
    sources = set(all_sources())
    changed = [file for file in dict.fromkeys((ROOT / name).with_suffix(".cpp") for name in names) if file in sources]
    if len(changed) > MOST_CHANGED:
        print(f"{len(changed)} sources have changed. The latest {MOST_CHANGED} are analyzed; --all takes the rest.")
    return changed[:MOST_CHANGED]


def flags_for(file: Path, units: list[dict[str, str]]) -> list[str]:
    """Those of the unit that the build has it in; for a file outside the build, the library's."""
    own = (unit for unit in units if str(file) in (unit["file"], *Path(unit["file"]).read_text().split('"')))
    words = shlex.split(next(own, units[0])["command"])
    return words[1 : words.index("-o")]


def findings_in(file: Path, flags: list[str]) -> str:
    checks = "-*,clang-analyzer-*,-clang-analyzer-optin.*"
    command = ["clang-tidy", "--quiet", f"--checks={checks}", f"--config-file={ROOT / '.clang-tidy'}", str(file)]
    limits = ["-Xclang", "-analyzer-config", "-Xclang", LIMITS]
    done = subprocess.run([*command, "--", *flags, *limits], capture_output=True, text=True, check=False)
    return (done.stdout or done.stderr) if done.returncode else ""


def main(words: list[str]) -> int:
    files = all_sources() if words == ["--all"] else [Path(word).absolute() for word in words] or changed_sources()
    commands = json.loads((ROOT / "build/compile_commands.json").read_text())
    units = [unit for unit in commands if unit["file"].endswith((".cxx", ".cpp")) and Path(unit["file"]).exists()]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        found = 0
        for findings in pool.map(lambda file: findings_in(file, flags_for(file, units)), files):
            print(findings, end="", flush=True)
            found += bool(findings)
    return int(found > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
