"""The build suits whatever card and CUDA the machine has. Both programs that tell of them are mocked."""

import os
import subprocess
from pathlib import Path

import pytest

COMPILERS = Path(__file__).parents[2] / "cmake/Compilers.cmake"


@pytest.mark.parametrize(
    ("cards", "chosen"), [("8.6\n8.0\n8.6", "86;80"), ("12.0", "90"), ("6.1", "90"), ("No devices were found", "90")]
)
def test_the_architectures_are_those_that_nvcc_knows(tmp_path, cards, chosen):
    for name, output in {"nvidia-smi": cards, "nvcc": "compute_90\ncompute_75\ncompute_80\ncompute_86"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{output}'\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "CMakeLists.txt").write_text(
        f'cmake_minimum_required(VERSION 3.25)\nproject(Probe NONE)\ninclude("{COMPILERS}")\n'
        'set(CMAKE_CUDA_COMPILER nvcc)\nchoose_cuda_architectures()\nmessage("chosen: ${CMAKE_CUDA_ARCHITECTURES}.")'
    )
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["cmake", "-Bbuild", "-GNinja"], cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
    )
    assert f"chosen: {chosen}." in done.stderr and ("older CUDA" in done.stderr) == (cards == "6.1")
