"""The program with a cache of the tests' own, and with this Python for CellML."""

import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture
def vivace(vivace, tmp_path_factory):
    cache = tmp_path_factory.getbasetemp() / "plugins"
    vivace.environment |= {"VIVACE_CACHE": str(cache), "VIVACE_PYTHON": sys.executable}
    return vivace


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples/plugins"


@pytest.fixture
def write(tmp_path):
    """Writes a file where the program runs, and returns its name."""

    def write(name, text):
        (tmp_path / name).write_text(text)
        return name

    return write


@pytest.fixture
def nvcc(vivace):
    if "built without CUDA" in vivace("info").out or not shutil.which("nvcc"):
        pytest.skip("needs nvcc, and a build with CUDA")


@pytest.fixture
def gpu(vivace):
    vivace.require_gpu()
