"""CellML files as cell models."""

import subprocess
import sys
from pathlib import Path

import myokit
import myokit.formats
import numpy as np
import pytest

# The file, and the pulse of its reference trace.
MODELS = {
    "tp06_epi": ("ten_tusscher_model_2006_epi", 52, 1),
    "tp06_mid": ("ten_tusscher_model_2006_M", 52, 1),
    "tp06_endo": ("ten_tusscher_model_2006_endo", 52, 1),
    "ord_endo": ("ohara_rudy_2011_endo", 80, 0.5),
    "torord_endo": ("ToRORd_dynCl_endo", 53, 1),
    "courtemanche": ("courtemanche_ramirez_nattel_1998", 20, 2),
}
CABLE = """
model = "cardiac"
mesh = { box = [10], spacing = 0.2 }
time.end = 450
region = [{ diffusivity = 0.1, cell.plugin = "cell.cellml" }]
stimulus = [{ box = { min = [0, 0, 0], max = [1.5, 0, 0] }, amplitude = 50, duration = 2 }]
probe = [{ name = "near", at = [4, 0, 0] }, { name = "far", at = [8, 0, 0] }]
"""
# In volts, seconds and amperes. It rests exactly where its gate's rate is 0/0, and that rate is far too fast for Euler.
TOY = """
[[model]]
name: toy
membrane.V = -0.05
membrane.gate = 0
membrane.charge = 0
membrane.Cai = 0.1

[membrane]
time = 0 bind time
    in [s]
C = 2e-10
    in [F]
default = 1e8
i_stim = piecewise(time > 0.001 and time < 0.002, -1e-9, 0)
    in [A]
opening = default * (V + 0.05) / (1 - exp(-(V + 0.05) / 0.01))
dot(V) = -i_stim / C
    in [V]
dot(gate) = opening * (1 - gate) - 3e6 * gate
dot(charge) = -i_stim * 1e12
dot(Cai) = 10
    in [uM]
"""


@pytest.fixture
def toy(tmp_path):
    def toy(old="", new=""):
        myokit.formats.exporter("cellml1").model(tmp_path / "cell.cellml", myokit.parse_model(TOY.replace(old, new)))
        return "cell.cellml"

    return toy


@pytest.fixture
def cell(vivace, write):
    """Paces one cell of cell.cellml, and returns the results."""
    case = write("cell.toml", 'model = "cardiac"\ntask = "cell"\ncell.plugin = "cell.cellml"')

    def cell(**keys):
        settings = [word for key, value in keys.items() for word in ("--set", f"{key.replace('__', '.')}={value}")]
        return vivace.run(case, "--plugins", "--force", *settings)["results"]

    return cell


@pytest.fixture
def published(vivace, shared, tmp_path):
    def published(name):
        (tmp_path / "cell.cellml").symlink_to(shared / f"data/cardiac/cellml/{MODELS[name][0]}.cellml")
        vivace("compile", "cell.cellml", "--device", "cpu")

    return published


@pytest.mark.parametrize("name", MODELS)
def test_a_published_model_matches_its_trace_and_propagates(vivace, published, cell, write, shared, tmp_path, name):
    published(name)
    table = {"delimiter": ",", "names": True, "dtype": None, "encoding": "utf-8"}
    trace = np.genfromtxt(shared / "data/cardiac/single_cell_traces.csv", **table)
    features = np.genfromtxt(shared / "data/cardiac/single_cell_features.csv", **table)
    known = features[(features["case"] == name) & (features["beat"] == 1)][0]
    pulse = {"pacing__amplitude": MODELS[name][1], "pacing__duration": MODELS[name][2], "pacing__period": 600}

    results = cell(accuracy="reference", time__step=0.001, output__every=0.05, **pulse)
    series = np.genfromtxt(tmp_path / "out/series.csv", **table)
    error = np.interp(trace["t_ms"], series["time"], series["voltage"]) - trace[name]
    assert abs(error).max() < 1 and abs(error[trace["t_ms"] > 15]).max() < 0.1
    assert results["apd90"] == pytest.approx(known["APD90_ms"], abs=0.15)
    assert 1000 * series["calcium"].max() == pytest.approx(known["Cai_peak_uM"], rel=0.005)
    assert cell(**pulse)["apd90"] == pytest.approx(known["APD90_ms"], rel=0.01)

    def wave(*settings):
        results = vivace.run(write("cable.toml", CABLE), "--plugins", "--force", "--device", "cpu", *settings)
        near, far = results["results"]["probes"].values()
        return 4 / (far["activation"][0] - near["activation"][0]), far["duration"][0]

    velocity, duration = wave("--set", "accuracy=reference")
    assert 0.3 < velocity < 0.7 and duration == pytest.approx(known["APD_to_minus70_ms"], rel=0.1)
    assert wave() == pytest.approx((velocity, duration), rel=0.003)

    if name == "tp06_epi":  # the built-in cell is the same model, written by hand
        keys = {"accuracy": "reference", "time__step": 0.001, "cell__scale__gNa": 0.38, "pacing__period": 400}
        keys["cell__parameters"] = "{ K_o = 4, Na_o = 130, Ca_o = 1.5 }"
        keys["drug"] = '[{ name = "x", concentration = 1, block.gKr.ic50 = 1 }]'
        imported = cell(**keys)["state"]
        assert imported == pytest.approx(cell(cell="{}", **keys)["state"], rel=1e-3)


@pytest.mark.parametrize("layer", ["endo", "mid", "epi"])
def test_the_built_in_ord_is_the_files_in_each_layer(published, cell, layer):
    published("ord_endo")
    keys = {"accuracy": "reference", "time__step": 0.002, "pacing__period": 250, "cell__type": layer}
    keys["cell__parameters"] = "{ ko = 4, nao = 130, cao = 2.2 }"
    imported, built_in = cell(**keys)["state"], cell(cell='{ model = "ord" }', **keys)["state"]
    assert plain_names(built_in) == pytest.approx(plain_names(imported), rel=1e-3)


def test_the_built_in_courtemanche_is_the_files(published, cell):
    published("courtemanche")
    keys = {"accuracy": "reference", "time__step": 0.002, "pacing__period": 250}
    keys["cell__parameters"] = "{ K_o = 4, Na_o = 130, Ca_o = 2.2 }"
    imported, built_in = cell(**keys)["state"], cell(cell='{ model = "courtemanche" }', **keys)["state"]
    assert built_in == pytest.approx(imported, rel=1e-3, abs=1e-9)


def plain_names(state):
    return {name.lower().replace("_", ""): value for name, value in state.items()}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tp06_epi", "ord_endo", "torord_endo", "courtemanche"])
def test_single_precision_holds_over_a_hundred_beats(published, cell, name):
    published(name)
    fast, reference = (
        cell(time__step=0.02, numerics__precision=each, pacing__beats=100) for each in ["single", "double"]
    )
    assert fast["apd90"] == pytest.approx(reference["apd90"], abs=0.5)


@pytest.mark.slow
def test_the_largest_model_compiles_for_cuda(vivace, nvcc, published):
    published("torord_endo")
    assert "left out" not in vivace("compile", "cell.cellml").out


@pytest.mark.parametrize("accuracy", ["fast", "reference"])
def test_a_gpu_gives_an_imported_model_the_same_bits(vivace, gpu, published, write, accuracy):
    published("ord_endo")
    vivace("compile", "cell.cellml", "--device", "cuda")
    arguments = [write("cable.toml", CABLE), "--plugins", "--force", "--set", f"accuracy={accuracy}", "--device"]
    assert vivace.run(*arguments, "cuda")["state_hash"] == vivace.run(*arguments, "cpu")["state_hash"]


@pytest.mark.parametrize(("accuracy", "tolerance"), [("reference", 1e-6), ("fast", 1e-3)])
def test_units_singularities_gates_and_the_stimulus_are_handled(vivace, toy, cell, accuracy, tolerance):
    vivace("compile", toy(), "--device", "cpu")
    rest = cell(accuracy=accuracy, pacing__amplitude=0, pacing__period=20)["state"]
    assert rest == pytest.approx({"V": -50, "gate": 0.25, "charge": 0, "Cai": 3e-4}, rel=tolerance)
    # 10 pA/pF for 1 ms is 10 mV, and on 100 pF it is 1 pC.
    paced = cell(accuracy=accuracy, pacing__amplitude=10, pacing__period=20, cell__parameters__C=1e-10)["state"]
    opening = 1 / (1 - np.exp(-1))
    assert paced == pytest.approx(rest | {"V": -40, "gate": opening / (opening + 3), "charge": 1}, rel=tolerance)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dot(Cai) = 10", "dot(Cai) = sin(V)", "membrane.Cai uses sin, which is not supported"),
        ("dot(Cai) = 10", "dot(Cai) = time", "membrane.Cai depends on the time"),
        ("in [s]", "in [m]", "Give it a unit that converts to ms"),
        ("in [V]", "in [kg]", "no membrane voltage was found"),
    ],
)
def test_unsupported_cellml_is_explained(vivace, toy, old, new, message):
    assert message in vivace("compile", toy(old, new), status=2).err


def test_a_damaged_file_or_a_missing_extra_is_explained(vivace, toy, write):
    assert "Myokit cannot read it" in vivace("compile", write("cut.CellML", "<model"), status=2).err
    vivace.environment["VIVACE_PYTHON"] = "no-such-python"
    assert "pip install myokit" in vivace("compile", toy("1e8", "2e8"), status=2).err
    python = vivace.folder / write("bare-python", f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    python.chmod(0o755)
    vivace.environment["VIVACE_PYTHON"] = str(python)
    assert "Run `pip install myokit`" in vivace("compile", "cell.cellml", status=2).err


def test_the_importer_prints_a_header_to_edit(toy, tmp_path):
    (tmp_path / "vivace").mkdir()  # without the rest of the package, which it must not need
    (tmp_path / "vivace/cellml").symlink_to(Path(__file__).parents[2] / "python/vivace/cellml")
    command = [sys.executable, "-m", "vivace.cellml", toy()]
    header = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "default_ = 100000000.0" in header and "VIVACE_CELL_MODEL(" in header
