"""A connection to Ray: to the user's cluster, or to one that we start and that talks to nothing off this machine."""

import logging
import os
import secrets
import signal
import site
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from vivace._errors import InputError, import_extra

# Each of these was read against the source of Ray 2.61. tests/python/test_ray.py traces every address in use.
OFF_THE_NETWORK = {
    # On Linux too. Otherwise Ray replaces 127.0.0.1 by the address from which it can reach a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
}
LIKE_RANKS = {
    "RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES": "1",  # the actors take this machine's GPUs in turn
    "RAY_worker_niceness": "0",  # at Ray's 15, any other busy process all but stops the run
}


@contextmanager
def connected(address: str | None = None) -> Iterator[ModuleType]:
    """Yields the module `ray`, connected. Without an address, a connection that the user has made serves."""
    if (ray := sys.modules.get("ray")) and ray.is_initialized():
        if address not in (None, "auto", ray.get_runtime_context().gcs_address):
            raise InputError(f"this process is connected to another Ray than {address}. Call ray.shutdown() first.")
        yield ray
    else:
        with own_sigterm_handler(), local_ray() if address in (None, "local") else remote_ray(address) as ray:
            yield ray


@contextmanager
def remote_ray(address: str | None) -> Iterator[ModuleType]:
    ray = import_extra("ray")
    try:
        ray.init(address=address, logging_level=logging.WARNING)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(f"cannot join the Ray cluster at {address}: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()


@contextmanager
def local_ray() -> Iterator[ModuleType]:
    # Under /tmp, since the path of a socket may have only 107 bytes.
    folder = tempfile.TemporaryDirectory(prefix="vivace-", dir="/tmp", ignore_cleanup_errors=True)
    with folder, ray_on_loopback() as ray, own_token(ray), environment(LIKE_RANKS):
        try:
            # Ray's processes must outlive a signal to the whole job, so that the run can stop in good order.
            with environment(private_home(Path(folder.name))), stop_signals(signal.SIG_BLOCK):
                ray.init(
                    address="local",
                    include_dashboard=False,
                    num_cpus=len(os.sched_getaffinity(0)),
                    num_gpus=0,
                    resources={"TPU": 0},  # a TPU would be looked up at a metadata address
                    object_store_memory=2**31,
                    logging_level=logging.WARNING,
                    _node_ip_address="127.0.0.1",
                    _temp_dir=folder.name,
                )
            yield ray
        finally:
            ray.shutdown()


def private_home(folder: Path) -> dict[str, str]:
    """Unless $HOME names a cloud provider, Ray asks the clouds' metadata addresses, even with statistics off."""
    (folder / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    return {
        "HOME": str(folder),
        # What the workers need from the real home.
        "PYTHONUSERBASE": site.getuserbase(),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),
    }


@contextmanager
def ray_on_loopback() -> Iterator[ModuleType]:
    """Ray reads its switch when it is first imported, which may have been earlier, and must be right afterwards."""
    with environment(OFF_THE_NETWORK):
        ray = import_extra("ray")
    constants = ray._private.ray_constants
    constants.ENABLE_RAY_CLUSTER = False
    try:
        with environment(OFF_THE_NETWORK):
            yield ray
    finally:
        constants.ENABLE_RAY_CLUSTER = constants.env_bool(constants.ENABLE_RAY_CLUSTERS_ENV_VAR, True)


@contextmanager
def own_token(ray: ModuleType) -> Iterator[None]:
    """Ray would keep its token in the private home, and go on using it for the next cluster, which lacks it."""
    tokens = ray._raylet.AuthenticationTokenLoader.instance()
    try:
        with environment({"RAY_AUTH_TOKEN": secrets.token_hex(32)}):
            tokens.reset_cache()
            yield
    finally:
        tokens.reset_cache()


@contextmanager
def environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def stop_signals(how: int) -> Iterator[None]:
    """Blocks or unblocks them, for the processes that this thread starts meanwhile."""
    before = signal.pthread_sigmask(how, {signal.SIGTERM, signal.SIGUSR1})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def own_sigterm_handler() -> Iterator[None]:
    """Puts back the handler that ray.init() replaces."""
    before = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if before is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, before)
