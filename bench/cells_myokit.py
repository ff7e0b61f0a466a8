"""Times one paced cell and a population against Myokit's CVODES, on one core.

python bench/cells_myokit.py build/vivace FILE.cellml [BUILT_IN]

Myokit needs SUNDIALS and a C compiler. Vivace runs the built-in model of that name, or else compiles the file. The two
take turns, and each one's least processor time counts. Vivace's is that of the whole command, output and workers
included. Myokit's is that of `run` alone, at its default tolerances and with nothing logged.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import myokit
import myokit.formats
import myokit.lib.guess

ROUNDS = 5
LONE_BEATS, CELLS, BEATS = 2000, 512, 100


def myokit_cell(file: str) -> myokit.Simulation:
    model = myokit.formats.importer("cellml").model(file)
    stimulus = myokit.lib.guess.stimulus_current(model)
    pace = model.binding("pace") or stimulus.parent().add_variable_allow_renaming("pace")
    pace.set_rhs(0)
    pace.set_binding("pace")
    stimulus.set_rhs(myokit.Multiply(myokit.Number(-52), myokit.Name(pace)))
    return myokit.Simulation(model, myokit.pacing.blocktrain(period=1000, duration=1, offset=10))


def myokit_seconds(simulation: myokit.Simulation) -> float:
    """For a beat."""
    simulation.reset()
    before = time.process_time()
    simulation.run(1000 * LONE_BEATS, log=myokit.LOG_NONE)
    return (time.process_time() - before) / LONE_BEATS


def command_seconds(words: list[str], folder: Path) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    options = ["--plugins", "--device", "cpu", "--threads", "1", "--force"]
    subprocess.run([*words, *options], cwd=folder, check=True, capture_output=True)
    return spent() - before


def main() -> None:
    program, file = (str(Path(word).resolve()) for word in sys.argv[1:3])
    if not sys.argv[3:]:
        subprocess.run([program, "compile", file, "--device", "cpu"], check=True, stdout=sys.stderr)
    cell = f"model = {json.dumps(sys.argv[3])}" if sys.argv[3:] else f"plugin = {json.dumps(file)}"
    peer = myokit_cell(file)
    sweep = [program, "sweep", "study.toml", f"--set=pacing.beats={BEATS}"]
    commands = {
        "one cell": ([program, "run", "cell.toml", f"--set=pacing.beats={LONE_BEATS}"], LONE_BEATS),
        "population": (sweep, CELLS * BEATS),
        "population in single precision": ([*sweep, "--set=numerics.precision=single"], CELLS * BEATS),
    }
    times: dict[str, list[float]] = {name: [] for name in ["myokit", *commands]}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "cell.toml").write_text(f'model = "cardiac"\ntask = "cell"\ncell.{cell}\n')
        (folder / "study.toml").write_text(
            f'case = "cell.toml"\n[sample]\ncount = {CELLS}\n'
            + "".join(f'"cell.scale.{name}" = {{ low = 0.5, high = 2, log = true }}\n' for name in ["gKr", "gNa"])
            if sys.argv[3:]
            else f'case = "cell.toml"\n[sample]\ncount = {CELLS}\n"pacing.amplitude" = [45, 80]\n'
        )
        for _ in range(ROUNDS):
            times["myokit"].append(myokit_seconds(peer))
            for name, (words, beats) in commands.items():
                times[name].append(command_seconds(words, folder) / beats)
    for name, seconds in times.items():
        ratio = min(times["myokit"]) / min(seconds)
        print(json.dumps({"run": name, "ms_a_beat": 1000 * min(seconds), "times_myokit": ratio}))


if __name__ == "__main__":
    main()
