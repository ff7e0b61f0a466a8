"""`vivace compile`, its cache, and that nothing is compiled or loaded unasked."""

import ctypes
import re
import shutil
from pathlib import Path

import pytest

CELL = 'model = "cardiac"\ntask = "cell"\ncell.plugin = "mine.hpp"\npacing.period = 20\n'


def test_code_is_compiled_and_loaded_only_on_request(vivace, examples, write, tmp_path):
    vivace.path = shutil.copy(vivace.path, tmp_path / "lone-copy")
    vivace.environment["VIVACE_CACHE"] = str(tmp_path / "a cache")
    mark = '#include <cstdio>\nstatic const auto mark = std::fopen("loaded", "w");\n'
    source = "\ufeff" + (mark + (examples / "two_currents.hpp").read_text()).replace("\n", "\r\n")
    write("mine.hpp", source)
    case = write("case.toml", CELL)

    assert "Run `vivace compile " in vivace("run", case, "--plugins", status=2).err
    assert not (tmp_path / "a cache").exists()
    vivace.environment["CUDACXX"] = "no-such-nvcc"
    assert "left out" in vivace("compile", "mine.hpp").out
    assert "cannot compile for CUDA" in vivace("compile", "mine.hpp", "--device", "cuda", status=2).err
    (tmp_path / "loaded").unlink()  # compiling has tried the cell
    for command in "check", "run":
        assert "add --plugins" in vivace(command, case, status=2).err
    assert not (tmp_path / "loaded").exists()

    vivace.environment["CXX"] = "no-such-compiler"
    assert "compiled earlier" in vivace("compile", write("the same $(text).hpp", source), "--device", "cpu").out
    (tmp_path / "loaded").unlink()
    summary = vivace.run(case, "--plugins")
    assert (tmp_path / "loaded").exists() and str(tmp_path / "mine.hpp") in summary["provenance"]["inputs"]
    assert vivace.run("out/case.toml", "--plugins", out="again")["state_hash"] == summary["state_hash"]

    write("mine.hpp", source.replace("150", "140"))
    assert "has not been compiled as it is now" in vivace("check", case, "--plugins", status=2).err
    assert "set CXX" in vivace("compile", "mine.hpp", status=2).err
    assert len(list((tmp_path / "a cache").iterdir())) == 1


@pytest.mark.parametrize(
    ("example", "old", "new", "message"),
    [
        ("two_currents", "p.tau_open", "p.tau_opne", "mine.hpp:14:"),
        ("two_currents", "VIVACE_CELL_MODEL(TwoCurrents);", "", "ends with VIVACE_CELL_MODEL(Name)"),
        ("two_currents", "\nusing", '#include "case.toml"\nusing', "case.toml: No such file"),
        ("delta_notch", "reads_neighbors = true", "reads_neighbors = false", "add `static constexpr bool reads"),
        ("delta_notch", "const auto&, const auto& random", "const auto& random", "divide"),
    ],
)
def test_a_source_that_does_not_compile_is_bad_input(vivace, examples, write, example, old, new, message):
    write("case.toml", "")
    write("mine.hpp", (examples / f"{example}.hpp").read_text().replace(old, new))
    assert message in vivace("compile", "mine.hpp", "--device", "cpu", status=2).err


@pytest.mark.parametrize("example", ["two_currents", "delta_notch"])
def test_both_kinds_compile_for_cuda(vivace, nvcc, examples, example):
    folder = vivace("compile", examples / f"{example}.hpp", "--device", "cuda").out.split("Kept in")[1].strip()
    library = Path(folder) / "cuda.so"
    assert b"run_each" in library.read_bytes()
    entry = ctypes.CDLL(str(library)).vivace_plugin
    entry.restype = ctypes.POINTER(ctypes.c_int)
    assert entry()[:2] == [1, example == "delta_notch"]  # the table's version and kind


@pytest.mark.parametrize("example", ["two_currents", "delta_notch"])
def test_a_gpu_gives_the_same_bits(vivace, gpu, examples, tmp_path, example):
    vivace.environment["VIVACE_CACHE"] = str(tmp_path / "cache")
    arguments = [examples / f"{example}.toml", "--plugins", "--force", "--device"]
    vivace("compile", examples / f"{example}.hpp", "--device", "cpu")
    assert "compiled for the CPU only" in vivace("run", *arguments, "cuda", status=2).err
    vivace("compile", examples / f"{example}.hpp")
    assert vivace.run(*arguments, "cuda")["state_hash"] == vivace.run(*arguments, "cpu")["state_hash"]


def test_the_manuals_headers_compile(vivace, examples, write):
    headers = re.findall(r"```cpp\n(.*?)```", (examples.parents[1] / "docs/plugins.md").read_text(), re.DOTALL)
    assert len(headers) == 2
    for header in headers:
        assert "is ready" in vivace("compile", write("mine.hpp", header), "--device", "cpu").out
