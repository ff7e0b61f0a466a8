"""Times HOOMD-blue beside Vivace, in CPU seconds on one core.

    micromamba create -n hoomd -c conda-forge "hoomd=*=cpu*"
    micromamba run -n hoomd python bench/receptors_hoomd.py build/vivace

HOOMD-blue has no gated law, so it gets the nearest thing: the counts, box and diffusion constants of tnf-2012, a
Lennard-Jones core, and Gaussian patches on the three pairs that bind, at the paper's step of 1 ns.
"""

import json
import math
import subprocess
import sys
import time

import hoomd
import numpy as np

COUNTS = {"M": 192, "D": 2688, "L": 2880}
SITES = {"M": [0, 180], "D": [0, 180], "L": [0, 120, 240]}
SIDE, DIFFUSION, ROTATION, STEP, END = 1e4, 0.8836, 0.0736459, 0.001, 1e5
PARTICLES = sum(COUNTS.values())


def scattered() -> hoomd.Snapshot:
    """At random on a fine lattice, so that none overlap."""
    random = np.random.default_rng(1)
    spots = random.choice(900 * 900, PARTICLES, replace=False)
    half_angles = random.uniform(0, math.pi, PARTICLES)
    zeros = np.zeros(PARTICLES)
    snapshot = hoomd.Snapshot()
    snapshot.configuration.box = [SIDE, SIDE, 0, 0, 0, 0]
    particles = snapshot.particles
    particles.N = PARTICLES
    particles.types = list(COUNTS)
    particles.typeid[:] = np.repeat(range(3), list(COUNTS.values()))
    particles.position[:, :2] = (np.column_stack([spots % 900, spots // 900]) + 0.5) * SIDE / 900 - SIDE / 2
    particles.orientation[:] = np.column_stack([np.cos(half_angles), zeros, zeros, np.sin(half_angles)])
    particles.moment_inertia[:] = [0, 0, 1]
    return snapshot


def hoomd_particle_steps_per_second(steps: int = 4000) -> float:
    pairs = hoomd.md.nlist.Tree(buffer=10)
    core = hoomd.md.pair.LJ(pairs, default_r_cut=6, mode="shift")
    core.params.default = {"epsilon": 6, "sigma": 6 / 2 ** (1 / 6)}
    patches = hoomd.md.pair.aniso.PatchyGaussian(pairs, default_r_cut=0)
    patches.params.default = {
        "pair_params": {"epsilon": -20, "sigma": 4},
        "envelope_params": {"alpha": math.pi / 6, "omega": 30},
    }
    for pair in [("M", "M"), ("M", "L"), ("D", "L")]:
        patches.r_cut[pair] = 10
    for name, angles in SITES.items():
        patches.directors[name] = [(math.cos(math.radians(a)), math.sin(math.radians(a)), 0) for a in angles]
    brownian = hoomd.md.methods.Brownian(
        hoomd.filter.All(), kT=1, default_gamma=1 / DIFFUSION, default_gamma_r=(1 / ROTATION,) * 3
    )
    simulation = hoomd.Simulation(hoomd.device.CPU(), seed=1)
    simulation.create_state_from_snapshot(scattered())
    simulation.operations.integrator = hoomd.md.Integrator(
        STEP, integrate_rotational_dof=True, forces=[core, patches], methods=[brownian]
    )
    simulation.run(100)
    start = time.process_time()
    simulation.run(steps)
    return PARTICLES * steps / (time.process_time() - start)


def main(program: str) -> None:
    rate = hoomd_particle_steps_per_second()
    seconds = PARTICLES * END / STEP / rate
    ours = json.loads(subprocess.check_output([program, "bench", "receptors-cpu", "--json"]))
    print(f"HOOMD-blue {hoomd.version.version}: {rate:.3g} particle-steps/s, so {seconds / 86400:.2f} days for 100 ms")
    print(
        f"Vivace: {ours['cpu_seconds_for_100_ms']:.1f} s, {seconds / ours['cpu_seconds_for_100_ms']:.0f} times faster"
    )
    plain = ours["plain_particle_steps_per_second"]
    print(f"Vivace's plain scheme: {plain:.3g} particle-steps/s, {plain / rate:.0f} times faster")


if __name__ == "__main__":
    main(sys.argv[1])
