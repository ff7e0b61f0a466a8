"""Where the program goes on when it is given --ray: a command's name, and its arguments as JSON (app/python.cpp)."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vivace._errors import Error, InputError
from vivace._ray.cluster import connected
from vivace._request import Output, Request
from vivace._result import Result
from vivace._run import run_on_ray

STOPPED = 75
INTERRUPTED = 130


def run_command(given: dict[str, Any]) -> int:
    request = Request(
        Path(given["subject"]),
        settings=tuple(given["settings"]),
        device=given["device"],
        threads=given["threads"] or None,
        quiet=given["quiet"],
        plugins=given["plugins"],
    )
    output = Output.of(request, given["folder"], given["resume"], given["force"], given["max_time"] or None)
    run_on_ray(request, output, given["ray"] or None)
    result = Result(output.folder)
    if not request.quiet:
        print(result if result.finished else f"{result}\nTo go on, give the same command with --resume.")
    return 0 if result.finished else STOPPED


def tasks_command(given: dict[str, Any]) -> int:
    """Reads a study's commands, and prints a line of JSON for each as it ends."""
    work = json.load(sys.stdin)
    with os.fdopen(os.dup(1), "w") as reports:
        os.dup2(2, 1)  # whatever Ray prints is for people
        with connected(given["ray"] or None):
            from vivace._ray.tasks import run_tasks  # which imports Ray

            for ended in run_tasks(work["commands"], given["device"], given["threads"] or 1, work["gains_from_gpu"]):
                print(json.dumps(ended), file=reports, flush=True)
    return 0


COMMANDS: dict[str, Callable[[dict[str, Any]], int]] = {"run": run_command, "tasks": tasks_command}


def main(words: list[str]) -> int:
    try:
        if len(words) != 2 or not words[1].startswith("{"):
            raise InputError("the command is `vivace`, not `python -m vivace`.")
        return COMMANDS[words[0]](json.loads(words[1]))
    except (Error, ModuleNotFoundError) as error:
        print(f"error: {error}", file=sys.stderr)
        return error.status if isinstance(error, Error) else InputError.status
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
