"""Times whole runs of the examples by each way in, beside their stepping, and prints them in Markdown.

    PYTHONPATH=build/python build/venv/bin/python bench/examples.py build/vivace [PATTERN] --threads 1 --device cpu

A sweep has one run, and the workbench's time is from the request to the finished run. Use an idle machine.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


@dataclass(frozen=True)
class Setting:
    program: str
    device: str
    threads: int

    def command(self, *words: str | Path) -> list[str | Path]:
        return [self.program, *words, f"--device={self.device}", f"--threads={self.threads}"]


Timed = tuple[float, Path]  # the seconds, and the results folder


def by_command(case: Path, setting: Setting, verb: str = "run") -> Timed:
    out = case.with_name(verb)
    start = time.perf_counter()
    subprocess.run(setting.command(verb, case, "--out", out, "--quiet"), check=True, capture_output=True)
    return time.perf_counter() - start, out


def by_python(case: Path, setting: Setting) -> Timed:
    import vivace  # only this way needs the package

    start = time.perf_counter()
    result = vivace.run(case, case.with_name("python"), device=setting.device, threads=setting.threads, quiet=True)
    return time.perf_counter() - start, result.folder


def by_sweep(case: Path, setting: Setting) -> Timed:
    study = case.with_name("one.toml")
    study.write_text('case = "case.toml"\nsweep.seed = [1]\n')
    seconds, out = by_command(study, setting, "sweep")
    return seconds, next((out / "runs").iterdir())


def by_workbench(case: Path, setting: Setting) -> Timed:
    with subprocess.Popen(setting.command("serve", case.parent), stdout=subprocess.PIPE, text=True) as server:
        link = next(line.strip() for line in server.stdout or [] if "http://" in line)

        def call(name: str, **about: str) -> Any:
            with urllib.request.urlopen(f"{link}api/{name}", json.dumps(about).encode()) as response:
                return json.load(response)

        try:
            start = time.perf_counter()
            run = call("start", path=case.name, text=case.read_text())["path"]
            while call("run", path=run)["status"] not in ("finished", "stopped", "failed"):
                time.sleep(0.01)
            return time.perf_counter() - start, case.parent / run
        finally:
            server.terminate()


WAYS: dict[str, Callable[[Path, Setting], Timed]] = {
    "command": by_command,
    "python": by_python,
    "sweep": by_sweep,
    "workbench": by_workbench,
}


def measure(example: Path, way: str, setting: Setting) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        model = shutil.copytree(example.parent, Path(scratch, example.parent.name))
        seconds, out = WAYS[way](model / example.name / "case.toml", setting)
        stepping = json.loads((out / "summary.json").read_text())["performance"]["solve_seconds"]
    return f"{seconds:.2f}; {stepping:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("pattern", nargs="?", default="", help="of the examples' names")
    parser.add_argument("--ways", nargs="+", choices=list(WAYS), default=list(WAYS))
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    setting = Setting(given.program, given.device, given.threads)
    print(f"| whole; stepping, in s | {' | '.join(given.ways)} |\n{'|---' * (len(given.ways) + 1)}|")
    for case in sorted(EXAMPLES.glob("*/*/case.toml")):
        name = str(case.parent.relative_to(EXAMPLES))
        if re.search(given.pattern, name) and not name.startswith(("plugins/", "studies/")):
            print(f"| `{name}` |", *(f"{measure(case.parent, way, setting)} |" for way in given.ways), flush=True)


if __name__ == "__main__":
    main()
