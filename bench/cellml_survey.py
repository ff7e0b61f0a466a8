"""One beat of each CellML file in a folder at the tissue's default step, beside Myokit's CVODES.

python bench/cellml_survey.py build/vivace FOLDER

Myokit needs SUNDIALS for this. Each file gets a line of JSON, and the last line has the errors' percentiles.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import myokit
import myokit.formats
import numpy as np
from myokit.lib import guess
from numpy.typing import NDArray

START, AMPLITUDE, END = 10, 52, 1000  # ms, pA/pF, ms
Array = NDArray[np.float64]


def apd90(time: Array, voltage: Array) -> float:
    """From the middle of the upstroke."""
    time, voltage = time[time >= START - 1e-6], voltage[time >= START - 1e-6]
    peak = int(voltage[time < START + 100].argmax())

    def crossing(first: int, share: float, sign: int) -> float:
        beyond = sign * (voltage - voltage[0] - share * (voltage[peak] - voltage[0]))
        after = first + int(np.argmax(beyond[first:] > 0))
        pair = slice(after - 1, after + 1)
        return float(np.interp(0, beyond[pair], time[pair])) if after > first else np.nan

    return crossing(peak, 0.1, -1) - crossing(0, 0.5, 1)


def factor(variable: myokit.Variable, unit: str) -> float:
    is_plain = variable.unit() == myokit.units.dimensionless
    return 1 if is_plain else float(myokit.Unit.conversion_factor(variable.unit(), unit))


def by_cvodes(file: Path) -> tuple[int, list[float]]:
    """The length of the pulse that excites the cell, and the APD90 and the peak of calcium."""
    model = myokit.formats.importer("cellml").model(str(file))
    voltage, stimulus = guess.membrane_potential(model), guess.stimulus_current(model)
    ms, mv = factor(model.time(), "ms"), factor(voltage, "mV")
    pace = voltage.parent().add_variable_allow_renaming("pace")
    pace.set_rhs(0)
    pace.set_binding("pace")
    gain = 0
    for level, sign in [] if stimulus is None else [(0, -1), (1, 1)]:
        stimulus.set_rhs(level)
        stimulus.remove_child_variables()
        gain += sign * voltage.rhs().eval()
    pulse = myokit.Multiply(myokit.Name(pace), myokit.Number(ms / mv / (gain or 1)))
    (stimulus if gain else voltage).set_rhs(pulse if gain else myokit.Plus(voltage.rhs(), pulse))
    calcium = [state for state in model.states() if state.name().lower().replace("_", "") == "cai"]
    simulation = myokit.Simulation(model)
    simulation.set_tolerance(1e-11, 1e-9)
    for duration in 1, 2, 4:
        simulation.set_protocol(myokit.pacing.blocktrain(END / ms, duration / ms, START / ms, AMPLITUDE))
        simulation.reset()
        log = simulation.run(END / ms, log=[model.time(), voltage, *calcium], log_interval=0.02 / ms).npview()
        if log[voltage][:5000].max() > 0:
            break
    peak = log[calcium[0]].max() * factor(calcium[0], "mM") if len(calcium) == 1 else np.nan
    return duration, [apd90(log[model.time()] * ms, log[voltage] * mv), peak]


def compare(program: str, file: Path, scratch: Path) -> dict[str, Any]:
    compiled = subprocess.run([program, "compile", file, "--device=cpu"], capture_output=True, text=True, check=False)
    if compiled.returncode != 0:
        return {"refused": compiled.stderr}
    row: dict[str, Any] = {"limits": " ".join(compiled.stdout.split("Fast tissue")[1].split("Kept in")[0].split())}
    try:
        duration, row["cvodes"] = by_cvodes(file)
    except myokit.SimulationError:
        return row
    (scratch / "case.toml").write_text(f"""
        model = "cardiac"
        task = "cell"
        cell.plugin = {json.dumps(str(file))}
        time.step = 0.02
        numerics.precision = "{row["limits"].split()[0]}"
        pacing = {{ amplitude = {AMPLITUDE}, duration = {duration}, start = {START}, period = {END} }}
        output.every = 0.1""")
    command = [program, "run", "case.toml", "--plugins", "--force", "--out=out"]
    ran = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
    if ran.returncode != 0:
        return row | {"failed": ran.stderr}
    series = np.genfromtxt(scratch / "out/series.csv", delimiter=",", names=True)
    found = [apd90(series["time"], series["voltage"]), series["calcium"].max()]
    return row | {"error": [abs(found[0] - row["cvodes"][0]), 100 * abs(found[1] / row["cvodes"][1] - 1)]}


def main() -> None:
    warnings.simplefilter("ignore")  # Myokit's, about units
    errors = []
    for file in sorted(Path(sys.argv[2]).resolve().glob("*.cellml")):
        with tempfile.TemporaryDirectory() as scratch:
            row = compare(str(Path(sys.argv[1]).resolve()), file, Path(scratch))
        print(json.dumps({"model": file.stem} | row), flush=True)
        errors += [row["error"]] if "error" in row else []
    duration, calcium = np.nanpercentile(errors, [50, 90, 100], axis=0).T.tolist()
    print(json.dumps({"ran": len(errors), "apd90_ms": duration, "calcium_percent": calcium}))


if __name__ == "__main__":
    main()
