"""A whole run, in this process or on Ray."""

import signal
from collections.abc import Mapping
from typing import Any

from vivace import _core
from vivace._ray.cluster import connected
from vivace._request import Case, Output, PathLike, Request
from vivace._result import Result


def run(
    case: Case,
    out: PathLike | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    device: str = "auto",
    threads: int | None = None,
    resume: bool = False,
    force: bool = False,
    max_time: float | str | None = None,
    quiet: bool = False,
    plugins: bool = False,
    ray: bool | str = False,
) -> Result:
    """Runs a case, a file or a dict, into the results folder `out`. The options are those of `vivace run`.

    `set` changes keys, as in {"time.end": "2 s"}. `ray` is a cluster's address, or True for the Ray that this process
    is connected to or else one started here. Ctrl-C writes a checkpoint, and then raises KeyboardInterrupt.
    """
    request = Request.of(case, set, device=device, threads=threads, quiet=bool(quiet), plugins=bool(plugins))
    output = Output.of(request, out, resume, force, max_time)
    address = ray if isinstance(ray, str) else None
    if missed := run_on_ray(request, output, address) if ray else _core.run(request, output):
        signal.raise_signal(missed)  # the checkpoint is written, so the signal may now have its usual effect
    return Result(output.folder)


def run_on_ray(request: Request, output: Output, address: str | None) -> int:
    """Returns the signal that stopped the run, or 0."""
    resolved, gains_from_gpu = _core.read_case(request)  # a wrong key is found before Ray starts
    with connected(address):
        from vivace._ray.driver import run_boxes  # which imports Ray

        return run_boxes(request, output, resolved, gains_from_gpu)
