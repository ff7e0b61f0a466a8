"""Velocities and blocks on meshes unlike the benchmarks', and what must not change them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from app.cardiac_meshes import lattice, save

ROTATION = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]


def run(vivace, keys, probes, *settings):
    """The times at which the wave reaches each point, or None."""
    listed = ", ".join(f'{{ name = "p{k}", at = {list(map(float, at))} }}' for k, at in enumerate(probes))
    (vivace.folder / "case.toml").write_text(f'model = "cardiac"\noutput.fields = []\nprobe = [{listed}]\n{keys}')
    results = vivace.run("case.toml", "--force", "--threads=1", *(f"--set={each}" for each in settings))["results"]
    return [next(iter(probe["activation"]), None) for probe in results["probes"].values()]


def paced_below(folder, points, direction, distance):
    """The keys of a saved mesh, with a pulse behind a plane."""
    nodes = np.flatnonzero(points @ direction <= distance + 1e-9)
    np.savetxt(folder / "paced.vtx", nodes, "%d", header=f"{len(nodes)}\nintra", comments="")
    return 'mesh.file = "mesh.pts"\nstimulus = [{ nodes = "paced.vtx", amplitude = 60 }]\n'


def cable_velocity(vivace, spacing, *settings, length=12):
    keys = f"""mesh = {{ box = {length}, spacing = {spacing} }}
        time.end = 25
        stimulus = [{{ box = {{ min = [0, 0, 0], max = [1.5, 0, 0] }}, amplitude = 60 }}]"""
    near, far = run(vivace, keys, [(4, 0, 0), (8, 0, 0)], *settings)
    return 4 / (far - near)


@pytest.mark.parametrize("spacing", [0.1, 0.05, 0.02])
def test_a_finer_mesh_keeps_the_velocity(vivace, spacing):
    """Myokit's cable gives 0.606 mm/ms at 0.05 mm."""
    assert cable_velocity(vivace, spacing) == pytest.approx(0.603, rel=0.01)
    assert cable_velocity(vivace, spacing, "region=[{velocity=0.8}]") == pytest.approx(0.8, rel=0.01)


def test_neither_a_longer_cable_nor_a_shorter_step_changes_the_velocity(vivace):
    usual = cable_velocity(vivace, 0.2)
    assert cable_velocity(vivace, 0.2, length=40) == pytest.approx(usual, rel=1e-4)
    assert cable_velocity(vivace, 0.2, "time.step=0.005") == pytest.approx(usual, rel=0.005)


def test_a_refined_strand_keeps_its_velocity_and_its_block(vivace):
    """It has too little of the whole tissue's mass to count in a budget for that."""
    across = np.concatenate([np.linspace(0, 0.08, 4), np.arange(0.3, 12, 0.25)])
    points, elements = lattice([np.arange(0, 16.1, 0.25), across])
    x, y, _ = points[elements].mean(axis=1).T
    save(vivace.folder, points, elements, 1 + ((x > 3) & (x < 13) & (y > 0.08)))
    keys = paced_below(vivace.folder, points, [1, 0, 0], 1) + "time.end = 50\n"
    keys += "region = [{ tag = 1, diffusivity = 0.12 }, { tag = 2, conducts = false }]"
    probes = [(5, 0, 0), (11, 0, 0), (15, 2, 0)]
    right = run(vivace, keys, probes, "accuracy=reference")
    assert right[2] is None
    assert run(vivace, keys, probes) == [pytest.approx(right[0], rel=0.005), pytest.approx(right[1], rel=0.005), None]


def test_the_floor_saves_sub_steps_on_a_sliver(vivace):
    points, elements = lattice([np.sort([*np.arange(0, 5.05, 0.1), 3.003, 3.006])])
    save(vivace.folder, points, elements)
    keys = paced_below(vivace.folder, points, [1, 0, 0], 1.5) + "time.end = 8"
    times, substeps = {}, {}
    for accuracy in "fast", "reference":
        times[accuracy] = run(vivace, keys, [(4.5, 0, 0)], f"accuracy={accuracy}")
        substeps[accuracy] = json.loads((vivace.folder / "out/summary.json").read_text())["results"][
            "diffusion_substeps"
        ]
    assert times["fast"] == pytest.approx(times["reference"], rel=0.01)
    assert substeps["fast"] < substeps["reference"]


def test_nothing_depends_on_a_rotation_the_unit_or_the_order_of_rows(vivace):
    random = np.random.default_rng(2)
    points, elements = lattice([np.arange(0, 6.1, 0.3), [0, 0.3, 0.6], [0, 0.3, 0.6]])
    points += random.uniform(-0.05, 0.05, points.shape)
    fiber, along, probe = np.array([0.8, 0.6, 0]), np.array([1, 0, 0]), points[-1]

    def arrival(points, elements, turn, *settings, scale=1):
        save(vivace.folder, scale * points @ turn, elements, fibers=fiber @ turn)
        return run(vivace, paced_below(vivace.folder, points, along, 1.3) + "time.end = 30", [probe @ turn], *settings)

    for scheme in "numerics.scheme=fv", "numerics.scheme=fem":
        right = pytest.approx(arrival(points, elements, np.eye(3), scheme), rel=1e-3)
        order = random.permutation(len(points))
        assert arrival(points, elements, ROTATION, scheme) == right
        assert arrival(points, elements, np.eye(3), scheme, "mesh.unit=cm", scale=1e-4) == right
        assert arrival(points[order], random.permutation(np.argsort(order)[elements]), np.eye(3), scheme) == right


@pytest.mark.parametrize("scheme", ["fem", "fv"])
@pytest.mark.parametrize(
    ("voxel", "five", "fiber", "turn", "wanted"),
    [
        ((0.4, 0.4, 0.4), False, (0, 1, 0), np.eye(3), 0.2),
        ((0.4, 0.4, 0.4), True, (0, 0, 1), ROTATION, 0.2),
        ((0.3, 0.6, 0.6), True, (0, 1, 0), np.eye(3), 0.2),
        ((0.6, 0.3, 0.3), False, (1, 0, 0), ROTATION, 0.6),
    ],
)
def test_a_velocity_is_reached_on_voxels(vivace, scheme, voxel, five, fiber, turn, wanted):
    points, elements = lattice([edge * np.arange(count) for edge, count in zip(voxel, (31, 11, 11), strict=True)], five)
    save(vivace.folder, points @ turn, elements, fibers=np.array(fiber) @ turn)
    keys = paced_below(vivace.folder, points, [1, 0, 0], 1.8)
    keys += f'time.end = {30 * voxel[0] / wanted}\nnumerics = {{ scheme = "{scheme}", growth_check = false }}\n'
    keys += "region = [{ velocity = { along = 0.6, across = 0.2 } }]"
    near, far = run(vivace, keys, [np.multiply(voxel, (x, 5, 5)) @ turn for x in (12, 24)])
    assert 12 * voxel[0] / (far - near) == pytest.approx(wanted, rel=0.02)


@pytest.mark.parametrize("degrees", [45, 63.4, 135])
def test_a_velocity_is_reached_across_fibers_that_cross_a_lattice(vivace, degrees):
    across = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])
    points, elements = lattice([np.arange(-8, 8.1, 0.4)] * 2)
    save(vivace.folder, points, elements, fibers=(-across[1], across[0], 0))
    keys = paced_below(vivace.folder, points, across, -3) + "time.end = 40\n"
    keys += "region = [{ velocity = { along = 0.6, across = 0.4 } }]"
    probes = [points[np.linalg.norm(points - distance * across, axis=1).argmin()] for distance in (-1, 2.5)]
    near, far = run(vivace, keys, probes)
    assert (probes[1] - probes[0]) @ across / (far - near) == pytest.approx(0.4, rel=0.02)
    if degrees == 45:  # where linear elements carry the wave across at 0.35 mm/ms with no diffusivity that way
        assert "askew" in vivace("check", "case.toml", "--set=region[0].velocity.across=0.2", status=2).err


def test_a_wave_whose_peak_stays_below_zero_is_found(vivace):
    weak = "region=[{cell.scale={gNa=0.2,gCaL=0.05},diffusivity=0.2}]"
    assert cable_velocity(vivace, 0.2, weak) == cable_velocity(vivace, 0.2, weak, "maps.activation=-30")
    assert np.genfromtxt(vivace.folder / "out/probes.csv", delimiter=",", names=True)["p1"].max() < 0
    results = vivace.run("case.toml", "--force", f"--set={weak}", "--set=time.end=40")["results"]
    assert (results["activation"]["share"], results["most_activations"]) == (1, 1)


def test_a_wave_that_overshoots_keeps_its_times_at_zero(vivace):
    cable_velocity(vivace, 0.2)
    usual = vivace.run("case.toml", "--force")["results"]
    strict = vivace.run("case.toml", "--force", "--set=maps.weak_activation=0")["results"]
    assert (usual["activation"], usual["probes"]) == (strict["activation"], strict["probes"])


def test_a_lone_cell_with_a_low_peak_has_a_duration_but_a_pulse_alone_has_none(vivace):
    (vivace.folder / "case.toml").write_text('model = "cardiac"\ntask = "cell"\npacing.period = 400')
    low = vivace.run("case.toml", "--set=cell.scale={gNa=0.03,gCaL=0.04}")["results"]
    assert low["peak"] < 0 and low["apd90"] > 50
    passive = vivace.run("case.toml", "--force", "--set=cell.scale={gNa=0,gCaL=0}", "--set=pacing.amplitude=70")
    assert passive["results"]["peak"] > -30 and passive["results"]["apd90"] is None


@pytest.mark.parametrize("task", ['task = "cell"', 'task = "restitution"', "mesh={box=5,spacing=0.5}\ntime.end=5"])
def test_a_time_step_too_long_for_the_cell_is_refused(vivace, task):
    (vivace.folder / "case.toml").write_text(f'model = "cardiac"\n{task}')
    vivace("check", "case.toml", "--set=time.step=0.1")
    for step in 0.2, 1:
        said = vivace("check", "case.toml", f"--set=time.step={step}", status=2).err
        assert "too long for the cell" in said and "Take 0.1 ms or less" in said


@pytest.mark.parametrize(("cell", "refractory"), [("{}", 310), ("{ scale = { gKr = 4, gKs = 4 } }", None)])
def test_the_default_pulse_captures_until_the_tissue_is_refractory(vivace, cell, refractory):
    """A cable at reference accuracy is refractory for 310 ms. Short beats need a scan that goes below 250."""
    (vivace.folder / "case.toml").write_text(f"""
        model = "cardiac"
        task = "varp"
        mesh = {{ box = [14, 14, 4], spacing = 1 }}
        numerics.scheme = "fem"
        protocol = {{ train.beats = 1, premature = {{ beats = 1, longest = {330 if refractory else 250} }} }}
        region = [{{ cell = {cell}, velocity = {{ along = 0.7, across = 0.4 }} }}]
        site = [{{ name = "middle", at = [7, 7, 0] }}]""")
    site = vivace.run("case.toml", "--threads=1")["results"]["sites"]["middle"]
    assert site["no_capture"] == [min(site["captured"]) - 10]
    assert min(site["captured"]) == pytest.approx(refractory, abs=10) if refractory else min(site["captured"]) < 230


def test_start_from_takes_other_regions_but_no_other_mesh(vivace):
    points, elements = lattice([np.arange(0, 6.1, 0.25), [0, 0.25, 0.5], [0, 0.25]])
    save(vivace.folder, points, elements)
    keys = paced_below(vivace.folder, points, [1, 0, 0], 1.5) + "time.end = 3"
    (vivace.folder / "case.toml").write_text(f'model = "cardiac"\n{keys}')
    vivace.run("case.toml", out="first")
    onward = "run", "case.toml", "--out=next", "--force", "--set=start_from=first", "--set=stimulus=[]"

    save(vivace.folder, points + 1e-4, elements, 1 + (points[elements, 0].min(axis=1) >= 5))
    vivace(*onward, "--set=region=[{tag=1},{tag=2,conducts=false}]")
    assert "finite volumes, and this case has 150 nodes" in vivace(*onward, "--set=numerics.scheme=fem", status=2).err
    for other in (1.2 * points, elements), (points, elements[::-1]):
        save(vivace.folder, *other)
        assert "another mesh" in vivace(*onward, status=2).err


def test_start_from_checks_the_mesh_of_a_stored_release(vivace):
    shutil.copytree(Path(__file__).parents[1] / "formats/1/cardiac", vivace.folder, dirs_exist_ok=True)
    onward = "run", "case.toml", "--out=next", "--force", "--set=start_from=results/checkpoint"
    vivace(*onward)
    assert "another mesh" in vivace(*onward, "--set=mesh={box=4,spacing=0.2}", status=2).err


def test_a_velocity_is_reached_on_a_curved_surface_of_uneven_triangles(vivace):
    points, elements = lattice([np.arange(0, 30.1, 0.8), np.arange(0, 20.1, 0.8)])
    points[:, :2] += np.random.default_rng(3).uniform(-0.15, 0.15, (len(points), 2))
    turn = points[:, 0] / 25
    rolled = np.column_stack([25 * np.sin(turn), points[:, 1], 25 * np.cos(turn)])
    save(vivace.folder, rolled, elements, fibers=(0, 1, 0))
    keys = paced_below(vivace.folder, points, [1, 0, 0], 2) + "time.end = 100\n"
    run(vivace, keys + "region = [{ velocity = { along = 0.6, across = 0.3 } }]", [])
    times = np.loadtxt(vivace.folder / "out/activation.dat")
    timed = (points[:, 0] > 6) & (points[:, 0] < 26)
    assert 1 / np.polyfit(points[timed, 0], times[timed], 1)[0] == pytest.approx(0.3, rel=0.03)


def test_beats_are_told_apart_in_tissue_that_rests_above_the_usual_level(vivace):
    keys = """mesh = { box = 6, spacing = 0.2 }
        time.end = 1000
        region = [{ cell.scale = { gK1 = 0.25, gbNa = 22 } }]
        stimulus = [{ box = { min = [0, 0, 0], max = [1.5, 0, 0] }, amplitude = 60, beats = 2, period = 500 }]"""
    run(vivace, keys, [(5, 0, 0)])
    voltage = np.genfromtxt(vivace.folder / "out/probes.csv", delimiter=",", names=True)
    assert voltage["p0"][voltage["time"] > 50].min() > -70
    durations = json.loads((vivace.folder / "out/summary.json").read_text())["results"]["probes"]["p0"]["duration"]
    assert len(durations) == 2 and max(durations) < 500
