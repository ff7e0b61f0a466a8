"""A sweep's runs as Ray tasks. Each is a command of the program, which study/workers/workers.cpp has made."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator

import ray

from vivace._ray.cluster import stop_signals

STOPPED = 75


def run_program(words: list[str]) -> tuple[int, str]:
    """Returns the exit status and the output. When the task is canceled, the run writes a checkpoint."""
    environment = os.environ | {"VIVACE_STUDY_PROCESS": str(os.getpid())}
    with stop_signals(signal.SIG_UNBLOCK):
        process = subprocess.Popen(
            words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
    with process:
        while True:
            try:
                printed = process.communicate(timeout=0.2)[0]  # Ray cannot interrupt a longer wait
                return process.returncode, printed
            except subprocess.TimeoutExpired:
                continue
            except KeyboardInterrupt:
                process.terminate()


def run_tasks(
    commands: list[list[str]], device: str, threads: int, gains_from_gpu: bool
) -> Iterator[tuple[int, int, str]]:
    """Yields each run's number, exit status and output as it ends. SIGTERM, or the end of our parent, stops them."""
    on_gpus = ray.cluster_resources().get("GPU", 0) > 0 and (device == "cuda" or (device == "auto" and gains_from_gpu))
    if device == "auto":
        device = "cuda" if on_gpus else "cpu"
    task = ray.remote(num_cpus=threads, num_gpus=int(on_gpus))(run_program)
    if not any(node["Resources"].get("CPU", 0) >= threads for node in ray.nodes()):
        task = task.options(num_cpus=1)  # or it would wait for ever
    flags = [f"--device={device}", f"--threads={threads}"]
    pending = {task.remote([*words, *flags]): number for number, words in enumerate(commands)}

    asked_to_stop, parent, canceled = threading.Event(), os.getppid(), False
    signal.signal(signal.SIGTERM, lambda *_: asked_to_stop.set())
    while pending:
        if not canceled and (asked_to_stop.is_set() or os.getppid() != parent):
            canceled = True
            for running in pending:
                ray.cancel(running)
        for ended in ray.wait(list(pending), timeout=0.2)[0]:
            number = pending.pop(ended)
            try:
                status, printed = ray.get(ended)
            except ray.exceptions.RayError as error:
                status, printed = STOPPED if canceled else 1, f"error: {getattr(error, 'cause', error)}"
            yield number, status, printed
