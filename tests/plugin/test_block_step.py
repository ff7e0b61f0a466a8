"""Markov chains, stiff pools and lazy steps of imported models.

The published files are those of the Chaste project's cellml repository. Any that the sample files lack are looked for
in the folder $VIVACE_CELLML. The solver's answers are CVODES's, at a relative tolerance of 1e-9.
"""

import json
import os
import tomllib
from pathlib import Path

import h5py
import myokit
import myokit.formats
import numpy as np
import pytest

from app.test_cardiac_shortcuts import hold_to_the_reference
from vivace.cellml import to_header

TOY = """
[[model]]
name: toy
membrane.V = -80
{states}

[membrane]
time = 0 bind time
    in [ms]
dot(V) = {voltage}
    in [mV]
{equations}
"""
CABLE = """
model = "cardiac"
mesh = { box = [14.75], spacing = 0.25 }
time.end = 650
maps.activation = -20
region = [{ diffusivity = 0.1, cell.plugin = "cell.cellml" }]
stimulus = [{ box = { min = [0, 0, 0], max = [1.3, 0, 0] }, amplitude = 52, start = 10, beats = 2, period = 314 }]
probe = [{ name = "near", at = [5, 0, 0] }, { name = "middle", at = [7.5, 0, 0] }, { name = "far", at = [10, 0, 0] }]
output = { fields = [], trace_every = 0.02 }
"""


@pytest.fixture
def toy(vivace, tmp_path):
    """Compiles these equations as cell.cellml, and returns what that printed."""

    def toy(states, *equations, voltage="-80 - V"):
        starts = "\n".join(f"membrane.{name} = {value}" for name, value in states.items())
        model = myokit.parse_model(TOY.format(states=starts, voltage=voltage, equations="\n".join(equations)))
        myokit.formats.exporter("cellml1").model(tmp_path / "cell.cellml", model)
        return vivace("compile", "cell.cellml", "--device=cpu").out

    return toy


@pytest.fixture
def published(vivace, shared, tmp_path):
    def published(name):
        folders = [shared / "data/cardiac/cellml", Path(os.environ.get("VIVACE_CELLML", shared))]
        files = [file for folder in folders if (file := folder / f"{name}.cellml").exists()]
        if not files:
            pytest.skip(f"needs {name}.cellml; set VIVACE_CELLML")
        (tmp_path / "cell.cellml").symlink_to(files[0])
        return vivace("compile", "cell.cellml", "--device=cpu").out

    return published


@pytest.fixture
def paced(vivace, write):
    """One cell at the default fixed step."""
    case = write("cell.toml", 'model = "cardiac"\ntask = "cell"\ncell.plugin = "cell.cellml"\ntime.step = 0.02')

    def paced(*settings, precision="single", **options):
        settings = [f"--set={setting}" for setting in (f"numerics.precision={precision}", *settings)]
        return vivace("run", case, "--out=out", "--plugins", "--force", *settings, **options)

    return paced


def state_after(paced, vivace, *settings):
    paced(*settings)
    return json.loads((vivace.folder / "out/summary.json").read_text())["results"]["state"]


def table(vivace, name):
    return np.genfromtxt(vivace.folder / "out" / name, delimiter=",", names=True)


def apd90(time, voltage, start):
    """From the middle of the upstroke."""
    time, voltage = time[time >= start - 1e-6], voltage[time >= start - 1e-6]
    peak = voltage[time < start + 100].argmax()

    def crossing(first, share, sign):
        level = voltage[0] + share * (voltage[peak] - voltage[0])
        after = first + np.argmax(sign * voltage[first:] > sign * level)
        return time[after] - (time[after] - time[after - 1]) * (voltage[after] - level) / (
            voltage[after] - voltage[after - 1]
        )

    return crossing(peak, 0.1, -1) - crossing(0, 0.5, 1)


def test_a_stiff_chain_settles_and_keeps_its_sum(vivace, toy, paced):
    toy(
        {"C": 1, "O": 0, "I": 0},
        "dot(C) = 100 * O - 300 * C",
        "dot(O) = 300 * C - 300 * O + 50 * I",
        "dot(I) = 200 * O - 50 * I",
    )
    state = state_after(paced, vivace, "pacing.period=20")
    assert [state[name] for name in "COI"] == pytest.approx([1 / 16, 3 / 16, 12 / 16], abs=1e-6)


def test_single_precision_keeps_a_slow_flux_out_of_a_full_state(vivace, toy, paced):
    toy({"free": 1, "bound": 0}, "dot(free) = 1e-7 * bound - 1e-6 * free", "dot(bound) = 1e-6 * free - 1e-7 * bound")
    state = state_after(paced, vivace, "pacing.beats=100")
    bound = (1 - np.exp(-1.1e-6 * 1e5)) / 1.1
    assert [state["free"], state["bound"]] == pytest.approx([1 - bound, bound], abs=2e-6)


def test_single_precision_keeps_changes_below_its_last_digit(vivace, toy, paced):
    toy({"slow": 0.75}, "dot(slow) = 1e-7")
    assert state_after(paced, vivace, "pacing.beats=10")["slow"] == pytest.approx(0.751, abs=1e-6)


def test_a_leak_that_is_shut_by_default_is_not_taken_for_a_conserved_sum(vivace, toy, paced):
    toy({"C": 0.5, "O": 0.5}, "leak = 0", "dot(C) = O - C - leak * C", "dot(O) = C - O - leak * O")
    state = state_after(paced, vivace, "pacing.period=20", "cell.parameters.leak=0.05")
    assert state["C"] + state["O"] == pytest.approx(np.exp(-1), rel=2e-3)


def test_stiff_pools_conserve_what_they_exchange(vivace, toy, paced):
    toy(
        {"small": 0.9, "large": 0.1},
        "dot(small) = 900 * (large - small)\n    in [mM]",
        "dot(large) = 100 * (small - large)\n    in [mM]",
    )
    state = state_after(paced, vivace, "pacing.period=20")
    assert [state["small"], state["large"]] == pytest.approx([0.18, 0.18], rel=1e-5)


@pytest.mark.parametrize("exponent", [2, 3])
def test_powers_take_a_negative_base_and_a_huge_factor(vivace, toy, paced, exponent):
    toy({"x": 0, "y": 0, "z": 0.00035}, "n = 2", "dot(x) = (V / 40)^n", "dot(y) = (z / 0.00035)^16", "dot(z) = 0")
    state = state_after(paced, vivace, "pacing.period=20", "pacing.amplitude=0", f"cell.parameters.n={exponent}")
    assert [state["x"], state["y"]] == pytest.approx([20 * (-2) ** exponent, 20], rel=1e-3)


def test_a_failure_names_the_state_and_the_remedy(toy, paced):
    printed = toy(
        {"fine": 0.5, "store": 1},
        "dot(fine) = log(store)",
        "dot(store) = -0.2\n    in [mM]",
        voltage="log(store) - 80 - V",
    )
    message = " ".join(paced(status=3).err.split())
    printed = " ".join(printed.split())
    assert "where store is -" in printed and "No shorter step helps" in printed
    assert "where store is -" in message and "a time.step of 0.005 ms" in message


def test_a_stiff_membrane_is_told_its_step(toy, paced):
    assert "needs a time.step of 0.005 ms or less" in " ".join(
        toy({"x": 0}, "dot(x) = 0", voltage="300 * (-80 - V)").split()
    )
    assert "needs a time.step of 0.005 ms or less" in " ".join(paced(status=3).err.split())
    paced("time.step=0.005")


def test_lazy_steps_follow_the_model_and_its_parameters(vivace, toy, write):
    """Calcium and its store swing around each other, by Euler's method, which skipped steps would pump up."""
    swing = [
        "speed = 0.01",
        "dot(Cai) = (0.002 + speed * other - Cai) / 50\n    in [mM]",
        "dot(other) = (-speed * (Cai - 0.002) - other) / 50",
    ]
    assert "every 0.4 ms, and every 0.8 ms at rest" in toy({"Cai": 0.001, "other": 0}, *swing)
    case = write("case.toml", CABLE.replace("time.end = 650", "time.end = 20"))

    def lazy_steps(speed):
        vivace.run(case, "--plugins", "--force", f"--set=region[0].cell.parameters.speed={speed}")
        return tomllib.loads((vivace.folder / "out/case.toml").read_text())["numerics"]["lazy_steps"]

    assert lazy_steps(0.02) == 20 and lazy_steps(100) < 20
    swing[0] = "speed = 100"
    (vivace.folder / "cell.cellml").unlink()
    assert "every 0.4 ms" not in toy({"Cai": 0.001, "other": 0}, *swing)


# The solver's APD90 in ms and peak of calcium in µM, and then those of the block step at 20 µs.
FIRST_BEATS = {
    "ten_tusscher_model_2006_epi": (291.54, 0.9612, 291.42, 0.9612),
    "ToRORd_dynCl_endo": (265.30, 0.6715, 264.79, 0.6605),
    "ohara_rudy_cipa_v1_2017": (268.01, 0.3633, 266.58, 0.3496),
    "grandi_pasqualini_bers_2010_ss": (280.83, 0.3365, 280.44, 0.3361),
    "courtemanche_ramirez_nattel_1998": (305.42, 0.8742, 304.14, 0.8714),
    "iyer_2004": (322.73, 0.7503, 322.75, 0.7493),
    "ten_tusscher_model_2004_epi": (275.59, 0.7014, 275.53, 0.7015),
}


@pytest.mark.parametrize("name", FIRST_BEATS)
def test_a_published_model_has_its_known_first_beat(vivace, published, paced, name):
    assert "single precision; a quiet cell is evaluated every" in published(name)

    def beat(*settings, **options):
        paced(
            "pacing={ amplitude = 52, duration = 1, start = 10, period = 400 }",
            "output.every=0.02",
            *settings,
            **options,
        )
        series = table(vivace, "series.csv")
        return apd90(series["time"], series["voltage"], 10), 1000 * series["calcium"].max()

    for precision in "single", "double":
        duration, calcium = beat(precision=precision)
        assert duration == pytest.approx(FIRST_BEATS[name][2], abs=0.05)
        assert calcium == pytest.approx(FIRST_BEATS[name][3], rel=0.002)
    assert beat("time.step=0.001", precision="double") == pytest.approx(FIRST_BEATS[name][:2], rel=0.003)


@pytest.mark.parametrize(("accuracy", "share", "time"), [("reference", 0.002, 0.2), ("fast", 0.01, 1)])
def test_a_premature_beat_has_its_known_velocity_and_duration(vivace, published, write, accuracy, share, time):
    published("ToRORd_dynCl_endo")
    probes = vivace.run(write("cable.toml", CABLE), "--plugins", f"--set=accuracy={accuracy}")["results"]["probes"]
    delays = np.subtract(probes["far"]["activation"], probes["near"]["activation"])
    assert 5 / delays == pytest.approx([0.4971, 0.3724], rel=share)
    traces = table(vivace, "probes.csv")
    durations = [apd90(traces["time"], traces["middle"], start) for start in (10, 324)]
    assert durations == pytest.approx([273.2, 198.9], abs=time)


def test_few_steps_of_a_cable_are_evaluated(vivace, published, write):
    published("ToRORd_dynCl_endo")
    header = to_header(vivace.folder / "cell.cellml")
    header = header.replace(");\n    VIVACE_CURRENTS", ", evaluations = 0);\n    VIVACE_CURRENTS")
    header = header.replace("step.currents.INa =", "dy.evaluations = step.per_span; step.currents.INa =")
    vivace("compile", write("counting.hpp", header), "--device=cpu")
    case = CABLE.replace("cell.cellml", "counting.hpp").replace("time.end = 650", "time.end = 1000")
    vivace.run(write("cable.toml", case), "--plugins")
    with h5py.File(next((vivace.folder / "out/checkpoint").glob("*.h5"))) as shard:
        assert 0.025 < shard["tables/unknowns/evaluations less 0"][:].mean() / 50000 < 0.06


@pytest.mark.parametrize(
    ("name", "parameters", "count", "duration", "onset"),
    [
        ("ToRORd_dynCl_endo", {"celltype": 2}, 4, 1709.7, 0.356),
        ("ohara_rudy_2011_endo", {"PCa_b": 1.5e-4, "cao": 2, "nao": 137}, 1, 1148.3, 0.826),
    ],
)
def test_the_fast_path_keeps_early_afterdepolarizations(
    vivace, published, write, name, parameters, count, duration, onset
):
    published(name)
    given = ", ".join(f"{key} = {value}" for key, value in parameters.items())

    def third_beat(block):
        """Its APD90, and its rises of over 1 mV after 300 ms."""
        case = f"""
            model = "cardiac"
            mesh = {{ box = [1], spacing = 0.25 }}
            time.end = 11000
            region = [{{ diffusivity = 0.1, cell = {{ plugin = "cell.cellml", parameters = {{ {given} }} }} }}]
            drug = [{{ name = "x", concentration = {block / (1 - block)}, block.GKr_b.ic50 = 1 }}]
            probe = [{{ name = "cell", at = [0, 0, 0] }}]
            output = {{ fields = [], trace_every = 0.1 }}
            [[stimulus]]
            box = {{ min = [0, 0, 0], max = [1, 0, 0] }}
            amplitude = 52
            duration = 1
            start = 10
            period = 4000
            beats = 3
            """
        vivace.run(write("case.toml", case), "--plugins", "--force", "--set=numerics.lazy_steps=20")
        trace = table(vivace, "probes.csv")
        length = apd90(trace["time"], trace["cell"], 8010)
        late = trace["cell"][(trace["time"] > 8310) & (trace["time"] < 8010 + length)]
        turns = late[1:-1][np.diff(np.sign(np.diff(late))) != 0]
        return length, int((np.diff(turns) > 1).sum())

    assert third_beat(0.85) == (pytest.approx(duration, abs=3), count)
    assert third_beat(onset - 0.01)[1] == 0 and third_beat(onset + 0.01)[1] > 0


@pytest.mark.parametrize(
    "seed", [seed if seed < 502 else pytest.param(seed, marks=pytest.mark.slow) for seed in range(500, 540)]
)
def test_the_fast_path_keeps_an_imported_models_random_cases(vivace, published, seed):
    published(["ToRORd_dynCl_endo", "courtemanche_ramirez_nattel_1998"][seed % 2])
    names = [["GNa", "PCa_b", "GKr_b", "GKs_b", "Gto_b", "GK1_b"], ["g_Na", "g_Ca_L", "g_Kr", "g_Ks", "g_to", "g_K1"]]
    model = myokit.formats.importer("cellml").model(str(vivace.folder / "cell.cellml"))
    defaults = {each.name(): each.eval() for each in model.variables(deep=True) if each.name() in names[seed % 2]}

    def draw_cell(random):
        values = [f"{name} = {value * random.uniform(0.5, 1.6)}" for name, value in defaults.items()]
        return f'{{ plugin = "cell.cellml", parameters = {{ {", ".join(values)} }} }}'

    hold_to_the_reference(vivace, seed, draw_cell)
