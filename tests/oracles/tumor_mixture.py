"""The equations of docs/tumor.md without elasticity, in NumPy, with the symbols of that page.

`PYTHONPATH=tests python -m oracles.tumor_mixture R1` prints that case's rows of tests/data/tumor/reference_runs.csv.
"""

import sys
from dataclasses import dataclass

import numpy as np

from oracles.tumor_grid import Grid, conjugate_gradients, high, low, on_faces, padded, part, positive, rise

WELL, REST, TENSION = 0.25, 0.2, 0.4
DAILY = (5, 6, 7, 8, 9)


@dataclass
class Case:
    grid: tuple = (2, 64, 0.04)
    width: float = 0.02
    radius: float | None = None  # of a disc, in place of a cube of 1.6 mm
    mitosis: float = 0.5
    lysis: float = 0.15
    uptake: float = 1e4
    sprouting: float = 0.7
    recruitment: float = 0
    stirring: float | None = None  # of a medium
    doses: tuple = ()  # the days of 1 uM
    fractions: tuple = ()  # the days of 2 Gy
    blockade: float = np.inf  # its first day


CASES = {
    "R1": Case(),
    "R1_drug": Case(doses=DAILY),
    "R1_radio": Case(fractions=DAILY),
    "R1_immune": Case(recruitment=1),
    "R1_blockade": Case(recruitment=1, blockade=5),
    "R1_noangio": Case(sprouting=0),
    "R2": Case(grid=(3, 32, 0.08), width=0.04),
    "R3": Case(grid=(3, 64, 0.04)),
}


def ramp(x, first, last):
    t = np.clip((x - first) / (last - first), 0, 1)
    return t * t * (3 - 2 * t)


class Tumor:
    def __init__(self, case):
        self.case, self.grid = case, Grid(*case.grid)
        self.tail = case.width / ((1 - REST) * np.sqrt(2 * WELL))
        self.time, self.steps = 0, 0
        share = self.initial_share()
        self.V, self.E = (1 - REST) * share, np.full_like(share, REST)
        self.D = self.F = self.I = self.p = 0 * share
        self.B = self.L = (1 - ramp(share, 0.2, 0.8)) * (case.stirring is None)
        self.levels = {}
        self.mu_T, self.mu_E = self.potentials()

    def initial_share(self):
        """A smooth edge, shifted until it holds the shape's volume."""
        points, radius = self.grid.points, self.case.radius
        if radius:
            distance, volume = np.linalg.norm(points, axis=0) - radius, np.pi * radius**2
        else:
            distance = np.linalg.norm(positive(points - 0.8), axis=0) + np.minimum(points.max(axis=0) - 0.8, 0)
            volume = 1.6 ** len(points)
        shift = 0
        for halving in range(40):
            share = (1 - np.tanh((distance + shift) / (2 * self.tail))) / 2
            shift += np.sign(self.grid.integral(share) - volume) * 5 * self.case.width / 2**halving
        return share

    def potentials(self):
        T, E, stiffness = self.V + self.D, self.E, self.case.width**2
        H = 1 - T - E
        return (
            2 * WELL * T * H * (H - T) - stiffness * self.grid.laplacian(T),
            0.05 * (E - REST) - 2 * WELL * T * T * H - stiffness * self.grid.laplacian(E),
        )

    def sharp(self):
        """V, D and H behind the sharp edge."""
        T = self.V + self.D
        weight = (1 - self.E) * ramp(T / (1 - self.E), 0.2, 0.8) / np.maximum(T, 1e-30)
        return self.V * weight, self.D * weight, 1 - self.E - T * weight

    def solve(self, name, diffusivity, absorption, source, wall=None):
        guess = self.levels.get(name, 0 * self.V)
        self.levels[name] = self.grid.steady(diffusivity, absorption, source, guess, wall)
        return positive(self.levels[name])

    def solve_solutes(self, with_passive=False):
        case, (V, D, H), B = self.case, self.sharp(), self.B
        in_medium = case.stirring is not None
        supply = B + (case.stirring or 0) * H

        def exchanged(name, diffusivity, rate, level, uptake=0, made=0):
            wall = level if in_medium else None
            return self.solve(name, diffusivity, rate * supply + uptake, rate * supply * level + made, wall)

        uptake = case.uptake * V + (0 if in_medium else 1e3) * H
        n = exchanged("oxygen", 170, 4000, 0.08, uptake)
        f = 200 * V * (0.3 + 0.7 * 0.01 / (0.01 + n))
        acid = 2 * f * exchanged("glucose", 20, 200, 5, f + uptake * n / 30)
        base = exchanged("bicarbonate", 16, 110, 24, made=-acid)
        gas = exchanged("carbon dioxide", 120, 4000, 1.2, made=uptake * n + acid)
        self.ph = 6.1 + np.log10(np.maximum(base, 0.01) / np.maximum(gas, 0.01))
        secreting, hypoxic = V + 0.2 * self.F, 20 * V * (1 - ramp(n, 0.01, 0.03))
        self.solve("growth factor", 1, 10 * secreting + 10, 10 * secreting)
        self.solve("angiogenic factor", 2, hypoxic + 5 + B, hypoxic)
        self.solve("enzyme", 0.05, 5 * secreting + 10, 5 * secreting)
        if case.doses:
            exchanged("drug", 10, 100, 1, 50 * (V + H))
        if with_passive:
            exchanged("lactate", 15, 100, 1, made=acid)
            leak = B * (0.2 + 4.8 * (V + D) / (1 - self.E))
            self.solve("fluid", 0.36, leak + 2 * self.L, 12 * leak)

    def sources(self, dt):
        """Of V, D and E; and the highest death rate."""
        case, (V, D, H) = self.case, self.sharp()
        n, g, tau = (positive(self.levels[name]) for name in ("oxygen", "glucose", "growth factor"))
        division = case.mitosis * n / (n + 0.01) * g / (g + 0.5) * (1 + 0.5 * tau) / 1.5 * ramp(self.ph, 6.4, 7)
        division *= min(4, np.sum(self.V + self.D) / np.sum(V + D)) * V / np.maximum(self.V, 1e-100)
        death = 0.02 + 0.5 * (1 - ramp(n, 0.002, 0.006) * ramp(g, 0.1, 0.3) * ramp(self.ph, 6.2, 6.6))
        death += 2 * self.I * ramp(self.ph, 6.4, 7) / (1 + 4 * (0.1 if self.time > case.blockade - 1e-9 else 1))
        if case.doses:
            clearance = np.log(2) / 0.5
            plasma = sum(np.exp(-clearance * (self.time - day)) for day in case.doses if day < self.time + 1e-9)
            x = plasma * -np.expm1(-clearance * dt) / (clearance * dt) * positive(self.levels["drug"])
            death += 1.5 * x / (x + 0.3)
        z = (division - death) * dt
        z = np.where(abs(z) < 1e-9, 1e-9, z)
        mean_V = self.V * np.expm1(z) / z
        S_E = 0.6 * self.F * (H + V) * positive(1 - self.E / 0.6) + 0.05 * H * (REST - self.E)
        S_E -= (0.1 * positive(self.levels["enzyme"]) + 0.15 * D) * self.E
        return [(division - death) * mean_V, death * mean_V - case.lysis * self.D, S_E], death.max()

    def flow(self, S):
        """Darcy's velocities, with the pressure of a point source on the far walls."""
        grid, h, T = self.grid, self.grid.spacing, self.V + self.D
        volume, flat = grid.integral(T / (1 - self.E)), len(grid.axes) == 2
        R = np.sqrt(volume / np.pi) if flat else np.cbrt(0.75 * volume / np.pi)
        walls, force = [], []
        for a in grid.axes:
            r = np.sqrt(sum((part(x, a, -1, None) + (b == a) * h / 2) ** 2 for b, x in enumerate(grid.points)))
            green = np.log(2 * R / r) / (2 * np.pi) if flat else (1 / r - 0.5 / R) / (4 * np.pi)
            walls.append(grid.integral(S) * green)
            pull = on_faces(self.mu_T, a) * rise(T, a) + on_faces(self.mu_E, a) * rise(self.E, a)
            force.append(TENSION / self.case.width * pull / h)
        self.p = grid.inverse(S - grid.divergence(force) + grid.on_far_walls(walls), 0, 1, fixed=True)
        u = [force[a] - rise(self.p, a) / h for a in grid.axes]
        for a in grid.axes:
            part(u[a], a, -1, None)[...] = 2 * (part(self.p, a, -1, None) - walls[a]) / h
        return u

    def move_stroma(self, u, dt):
        grid, h, (V, D, H) = self.grid, self.grid.spacing, self.sharp()

        def moved(X, diffusivity, chemotaxis, signal, made, lost):
            v = [u[a] + chemotaxis * rise(signal, a) / h for a in grid.axes]
            substeps = int(np.ceil(dt * (2 * grid.outflow(v).max() + 2 * len(v) * diffusivity / h**2) / 0.9))
            for _ in range(substeps):
                carried = grid.upwind(X, v)
                inflow = grid.divergence([diffusivity * rise(X, a) / h - v[a] * carried[a] for a in grid.axes])
                X = (X + dt / substeps * (inflow + made)) / (1 + dt / substeps * lost)
            return X

        tau, alpha = positive(self.levels["growth factor"]), positive(self.levels["angiogenic factor"])
        self.I = moved(self.I, 0.003, 0.02, tau, self.case.recruitment * self.B * tau, 0.2 + D)
        self.F = moved(self.F, 0.002, 0.01, tau, tau * H, tau * H + 0.2 + 2 * D)
        if self.case.stirring is None:
            response, crushing = alpha / (alpha + 0.1), (V + D) * positive(self.p) / (positive(self.p) + 0.05)
            new = self.case.sprouting * response * self.B
            self.B = moved(self.B, 0.002, 0.03, alpha, new + 0.1 * H, new / 2 + 0.1 * H + crushing + D)
            new = 0.5 * response * self.L
            self.L = moved(self.L, 0.001, 0.01, alpha, new + 0.1 * H, new / 2 + 0.1 * H + 2 * crushing + D)

    def move_fractions(self, u, sources, dt):
        grid, phases = self.grid, [self.V, self.D, self.E, 1 - self.V - self.D - self.E]
        carried = [grid.upwind(X, u) for X in phases]
        speeds = [u[a] / sum(faces[a] for faces in carried) for a in grid.axes]
        new = [
            X + dt * (S - grid.divergence([speeds[a] * faces[a] for a in grid.axes]))
            for X, S, faces in zip(phases, [*sources, 0], carried, strict=True)
        ]
        self.V, self.D, self.E = (X / sum(new) for X in new[:3])

    def relaxed(self, phase, mobility, stabilizer, old_potential, guess, dt):
        """Eyre's potential, and its fluxes over the step under Zalesak's limiter."""
        grid, h, stiffness = self.grid, self.grid.spacing, self.case.width**2
        weights = [dt * on_faces(mobility, a) / h for a in grid.axes]
        diagonal = (
            1 / (stabilizer + 2 * len(weights) * stiffness / h**2)
            + grid.outflow(weights)
            + grid.outflow([-w for w in weights])
        )

        def fluxes(mu):
            return [-weights[a] * rise(mu, a) for a in grid.axes]

        mu = conjugate_gradients(
            lambda mu: grid.inverse(mu, stabilizer, stiffness) + grid.divergence(fluxes(mu)),
            grid.inverse(old_potential, stabilizer, stiffness),
            guess,
            lambda residual: residual / diagonal,
            1e-6,
        )
        J = fluxes(mu)
        give = np.minimum(1, positive(phase) / np.maximum(grid.outflow(J), 1e-100))
        room = positive(1 - self.V - self.D - self.E)
        take = np.minimum(1, room / np.maximum(grid.outflow([-flux for flux in J]), 1e-100))
        for a in grid.axes:
            out, into = padded(give, a), padded(take, a)
            J[a] *= np.where(J[a] > 0, np.minimum(low(out, a), high(into, a)), np.minimum(high(out, a), low(into, a)))
        return mu, J

    def relax(self, dt):
        grid, T = self.grid, self.V + self.D
        slope = np.sqrt(sum(((low(rise(T, a), a) + high(rise(T, a), a)) / 2) ** 2 for a in grid.axes)) / grid.spacing
        q = np.maximum(ramp(T / (1 - self.E), 0.1, 0.3), ramp(self.tail * slope / np.maximum(T, 1e-30), 0.7, 1))
        self.mu_T, J = self.relaxed(T, positive(T) * q, 2 * WELL, self.potentials()[0], self.mu_T, dt)
        dead = [padded(np.clip(self.D / np.maximum(T, 1e-100), 0, 1), a) for a in grid.axes]
        lost = grid.divergence([J[a] * np.where(J[a] > 0, low(dead[a], a), high(dead[a], a)) for a in grid.axes])
        self.V, self.D = (np.where(abs(X) < 1e-40, 0, X) for X in (self.V - grid.divergence(J) + lost, self.D - lost))
        self.mu_E, J = self.relaxed(self.E, 0.1 * self.E, 2 * WELL + 0.05, self.potentials()[1], self.mu_E, dt)
        self.E = self.E - grid.divergence(J)

    def advance(self, until):
        case = self.case
        while self.time < until - 1e-9:
            stop = min(day for day in (until, case.blockade, *case.doses, *case.fractions) if day > self.time + 1e-9)
            dt = min(0.05, stop - self.time)
            self.solve_solutes()
            if any(abs(day - self.time) < 1e-9 for day in case.fractions):
                pressure = 750 * positive(self.levels["oxygen"])
                dose = 2 * (3 * pressure + 3) / (3 * (pressure + 3))
                killed = self.V * -np.expm1(-0.3 * dose - 0.03 * dose**2)
                self.V, self.D = self.V - killed, self.D + killed
            sources, death = self.sources(dt)
            u = self.flow(sum(sources))
            dt = min(dt, 0.25 / max(self.grid.outflow(u).max(), death, case.lysis, 0.3))
            self.move_stroma(u, dt)
            self.move_fractions(u, sources, dt)
            self.relax(dt)
            self.time += dt
            self.steps += 1

    def radius(self, axes):
        """Along a line that rises on so many axes, to the level of the tumor's share that encloses its volume."""
        grid, share = self.grid, (self.V + self.D) / (1 - self.E)
        slope = np.sqrt(sum(((low(rise(share, a), a) + high(rise(share, a), a)) / 2) ** 2 for a in grid.axes))
        level = 0.5
        for halving in range(2, 24):
            level += np.sign(np.clip(0.5 + (share - level) / (slope + 1e-6), 0, 1).sum() - share.sum()) / 2**halving
        line = share[tuple(np.arange(len(share)) * (a < axes) for a in grid.axes)]
        last = np.flatnonzero(line >= level)[-1]
        return (last + 0.5 + (line[last] - level) / (line[last] - line[last + 1])) * grid.spacing * np.sqrt(axes)

    def row(self):
        """The columns of reference_runs.csv, from `viable` on."""
        self.solve_solutes(with_passive=True)
        T, levels = self.V + self.D, self.levels
        return [
            *(self.grid.integral(X) for X in (self.V, self.D, self.E - REST)),
            *(self.radius(axes) for axes in (1, T.ndim)),
            *(750 * levels["oxygen"].min(), levels["glucose"].min(), levels["lactate"].max(), self.ph.min()),
            *(self.E.max(), self.F.max(), np.average(self.B, weights=T), np.average(self.L, weights=T)),
            *(self.B.max(), levels["fluid"].max()),
        ]


if __name__ == "__main__":
    tumor = Tumor(CASES[sys.argv[1]])
    for day in (0, 1, 5, 10, 15)[: 5 if tumor.V.ndim == 2 else 4]:
        tumor.advance(day)
        print(sys.argv[1], day, tumor.steps, *(f"{value:.5g}" for value in tumor.row()), sep=",", flush=True)
