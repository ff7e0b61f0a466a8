"""Fixtures for the tests that use the program as people do."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


class Program:
    """build/vivace, or $VIVACE_PROGRAM, started in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder
        self.path = os.environ.get("VIVACE_PROGRAM", ROOT / "build/vivace")
        self.environment = os.environ | MPI
        self.prefix = []

    def start(self, *arguments, ranks=1, program=None, **options):
        command = [*self.prefix, *(["mpirun", "-n", ranks] if ranks > 1 else []), program or self.path, *arguments]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(list(map(str, command)), cwd=self.folder, env=self.environment, **streams, **options)

    def __call__(self, *arguments, status=0, **options):
        """Runs to the end, checks the exit status, and returns the process with its output."""
        process = self.start(*arguments, **options)
        process.out, process.err = process.communicate(timeout=900)
        assert process.returncode in ([status] if status is not None else [0, 75]), process.err or process.out
        return process

    def run(self, case, *arguments, out="out", **options):
        """Runs a case, and returns its summary.json."""
        self("run", case, "--out", out, *arguments, **options)
        return json.loads((self.folder / out / "summary.json").read_text())

    def require_mpi(self):
        if "not in this build" in self("info").out:
            pytest.skip("built without MPI")

    def require_gpu(self):
        if "cuda:0" not in self("info").out:
            assert os.environ.get("VIVACE_REQUIRE_GPU") != "1", "there is no GPU"
            pytest.skip("needs a GPU")

    @staticmethod
    def unshare(*kinds):
        """The start of a command in new namespaces. Root does without a user namespace, which a chroot cannot have."""
        command = ["unshare", *kinds, *(["--map-root-user"] if os.geteuid() else [])]
        probe = subprocess.run([*command, "true"], capture_output=True, text=True, check=False)
        if probe.returncode:
            assert "CI" not in os.environ, probe.stderr
            pytest.skip("needs namespaces, which this system does not allow")
        return command


@pytest.fixture
def vivace(tmp_path):
    return Program(tmp_path)


@pytest.fixture
def offline(tmp_path):
    """For whatever starts Ray: the program, in a network namespace that has nothing but loopback.

    Its --ray finds the package in build/python, and so does a script: offline(script, program=sys.executable).
    """
    program = Program(tmp_path)
    program.prefix = [*program.unshare("--net"), "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    program.environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])
    program.environment["PYTHONPATH"] = str(ROOT / "build/python")
    return program


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("VIVACE_SHARED", ROOT.parent / "shared"))
    if not folder.exists():
        assert "CI" not in os.environ, f"{folder} is missing"
        pytest.skip("needs the sample files; set VIVACE_SHARED")
    return folder
