"""The fast path against the reference, on small random cases across the keys' ranges."""

import h5py
import numpy as np
import pytest

from app.cardiac_meshes import lattice, save


def log_uniform(random, low, high):
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def built_in_cell(random, models=("tp06",)):
    model = random.choice(models) if len(models) > 1 else models[0]
    ranges = {"gNa": (0.35, 2), "gCaL": (0.15, 1.5), "gKr": (0.3, 3), "gKs": (0.2, 3), "gto": (0.3, 2), "gK1": (0.6, 2)}
    if model == "mitchell_schaeffer":
        ranges = {"gIn": (0.7, 2), "gOut": (0.7, 1.5)}
    scale = [f"{name} = {log_uniform(random, *bounds):.3f}" for name, bounds in ranges.items() if random.random() < 0.4]
    layer = random.choice(["endo", "mid", "epi"]) if model in ("tp06", "ord") else "epi"
    return f'{{ model = "{model}", type = "{layer}", scale = {{ {", ".join(scale)} }} }}'


def draw_mesh(random, folder, dimensions, spacing, voxels):
    """Two regions in a row, on a lattice that may be graded, shaken, and crushed into slivers. Returns its length."""
    ticks = []
    for count in [voxels, *[2] * (dimensions - 1)]:
        widths = spacing * np.ones(count)
        if random.random() < 0.3:
            widths *= np.linspace(1, random.uniform(0.4, 1), count)
        if random.random() < 0.15:
            widths[random.integers(count)] *= log_uniform(random, 0.1, 0.5)
        ticks.append(np.concatenate([[0], np.cumsum(widths)]))
    points, elements = lattice(ticks, five=dimensions == 3 and random.random() < 0.5)
    if random.random() < 0.5:
        reach = [0.2 * np.diff(along).min() for along in ticks]
        points[:, :dimensions] += random.uniform(-1, 1, (len(points), dimensions)) * reach
    length = ticks[0][-1]
    tags = 1 + (points[elements, 0].mean(axis=1) > random.uniform(0.4, 0.8) * length)
    turn = random.uniform(0, np.pi / 2) * (dimensions > 1)
    save(folder, points, elements, tags, (np.cos(turn), np.sin(turn), 0))
    return length


def draw_case(seed, folder, draw_cell):
    """A beat and a premature one. Returns the time step and the times of the pulses."""
    random = np.random.default_rng(seed)
    dimensions = random.choice([1, 1, 2, 3, 3])
    scheme = random.choice(["fem", "fv"]) if dimensions == 3 else "fem"
    step = random.choice([0.01, 0.02, 0.02, 0.02, 0.04])
    diffusivity = log_uniform(random, 0.03, 1.5)
    finest = {1: 0.07, 2: 0.2, 3: 0.5 if scheme == "fv" else 0.3}[dimensions]
    spacing = log_uniform(random, finest, 1.5) * np.sqrt(diffusivity)
    voxels = int(np.clip(15 * np.sqrt(diffusivity) / spacing, 24, 200))
    length = draw_mesh(random, folder, dimensions, spacing, voxels)
    pulses = [0, round(random.uniform(300, 480), 2)]
    regions = ""
    for tag, along in (1, diffusivity), (2, diffusivity * log_uniform(random, 0.4, 1.5)):
        across = along * log_uniform(random, 0.25, 1)
        regions += f"[[region]]\ntag = {tag}\ncell = {draw_cell(random)}\n"
        regions += f"diffusivity = {{ along = {along}, across = {across} }}\n"
    (folder / "case.toml").write_text(f"""
        model = "cardiac"
        mesh.file = "mesh.pts"
        numerics = {{ scheme = "{scheme}", step_check = false }}
        time = {{ end = {pulses[1] + 450}, step = {step} }}
        maps.activation = -30  # a spike that grazes 0 mV is timed there or at its dome, as the last bit decides
        output = {{ fields = [], igb = false }}
        [[stimulus]]
        box = {{ min = [-9, -9, -9], max = [{0.2 * length}, 99, 99] }}
        amplitude = 60
        beats = 2
        period = {pulses[1]}
        {regions}""")
    return step, pulses


def beats_of(vivace, *settings):
    """For each beat, every unknown's activation and duration."""
    vivace.run("case.toml", "--force", "--plugins", "--threads=1", *(f"--set={setting}" for setting in settings))
    with h5py.File(vivace.folder / "out/maps.vtkhdf") as file:
        maps = file["VTKHDF/PointData" if "VTKHDF/PointData/activation" in file else "VTKHDF/CellData"]
        return np.array([[maps[f"{name}_{beat}"][:] for name in ("activation", "duration")] for beat in (1, 2)], float)


def errors(found, right, pulses):
    """As shares of what is allowed: 1% of the wave's crossing, 1 ms of duration, and no other block."""
    worst = {"block": float(np.sum((found[:, 0] < 0) != (right[:, 0] < 0))), "velocity": 0.0, "duration": 0.0}
    for beat, pulse in enumerate(pulses):
        timed = (found[beat] >= 0) & (right[beat] >= 0)
        gaps = np.abs(found[beat] - right[beat]) * timed
        crossing = np.abs(right[beat, 0] - pulse).max(where=timed[0], initial=1)
        worst["velocity"] = max(worst["velocity"], gaps[0].max() / (0.01 * crossing))
        worst["duration"] = max(worst["duration"], gaps[1].max())
    return worst


def hold_to_the_reference(vivace, seed, draw_cell=built_in_cell):
    step, pulses = draw_case(seed, vivace.folder, draw_cell)
    right = beats_of(vivace, "accuracy=reference")
    found = errors(beats_of(vivace), right, pulses)
    if max(found.values()) < 1:
        return
    # On the verge of a block, or of losing the dome, the reference has a greater error of its own. Its method is of
    # first order, so that error is twice what halving its step changes. A premature beat is also as sensitive to the
    # first one's duration as to its own time, which is moved by a fifth of what is allowed.
    doubts = [errors(beats_of(vivace, "accuracy=reference", f"time.step={step / 2}"), right, pulses)]
    for shift in -0.2, 0.2:
        moved = beats_of(vivace, "accuracy=reference", f"stimulus[0].period={pulses[1] + shift}")
        moved[1, 0] -= shift * (moved[1, 0] >= 0)
        doubts.append(errors(moved, right, pulses))
    if any(error >= 1 and error > 2 * max(doubt[name] for doubt in doubts) for name, error in found.items()):
        finer = errors(beats_of(vivace, "accuracy=reference", f"time.step={step / 8}"), right, pulses)
        doubts.append({name: error / 2 for name, error in finer.items()})  # a verge that half the step does not cross
    for name, error in found.items():
        assert error < 1 or error <= 2 * max(doubt[name] for doubt in doubts), (found, doubts)


MISSES = {
    330: "the premature beat's durations differ by up to 56 ms, where in the reference some cells never repolarize"
}


def seeds(first, end, quick=0):
    def marks(seed):
        missed = [pytest.mark.xfail(reason=MISSES[seed], strict=True)] if seed in MISSES else []
        return missed + ([pytest.mark.slow] if seed >= first + quick else [])

    return pytest.mark.parametrize("seed", [pytest.param(seed, marks=marks(seed)) for seed in range(first, end)])


@seeds(0, 4, quick=4)
def test_the_fast_path_keeps_velocities_durations_and_blocks(vivace, seed):
    hold_to_the_reference(vivace, seed)


@seeds(4, 300)
def test_the_fast_path_keeps_them_in_many_more_cases(vivace, seed):
    hold_to_the_reference(vivace, seed)


MODELS = [["ord"], ["courtemanche"], ["mitchell_schaeffer"], ["tp06", "ord", "courtemanche"]]


@seeds(300, 420, quick=4)
def test_the_fast_path_keeps_them_with_the_other_cells(vivace, seed):
    hold_to_the_reference(vivace, seed, lambda random: built_in_cell(random, MODELS[seed % len(MODELS)]))
