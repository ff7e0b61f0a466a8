"""Where the program goes on when it is given --ray: a command's name, and its arguments as JSON (app/python.cpp)."""

import asyncio
import json
import os
import signal
import socket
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


def workers_command(given: dict[str, Any], *worker: str) -> int:
    """Hosts a study's workers, whose command this is. Standard input is the channel to their pool."""

    def leave_signals_to_pool() -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
            signal.signal(number, lambda *_: None)

    leave_signals_to_pool()
    channel = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # or Ray's processes would hold the channel open
    os.dup2(2, 1)  # whatever Ray prints is for people
    with connected(given["ray"] or None):
        from vivace._ray.workers import host_workers  # which imports Ray

        leave_signals_to_pool()  # Ray has set a handler of its own
        asyncio.run(host_workers(channel, list(worker), given["threads"] or 1))
    return 0


COMMANDS: dict[str, Callable[..., int]] = {"run": run_command, "workers": workers_command}


def main(words: list[str]) -> int:
    try:
        if len(words) < 2 or not words[1].startswith("{"):
            raise InputError("the command is `vivace`, not `python -m vivace`.")
        return COMMANDS[words[0]](json.loads(words[1]), *words[2:])
    except (Error, ModuleNotFoundError) as error:
        print(f"error: {error}", file=sys.stderr)
        return error.status if isinstance(error, Error) else InputError.status
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
