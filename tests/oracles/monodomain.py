"""Both of the cardiac schemes in space, and their steps in time, with no shortcut and none of Vivace's code."""

import math

import numpy as np

from oracles import tp06


def tensors(fibers, along, across):
    unit = fibers / np.linalg.norm(fibers, axis=-1, keepdims=True)
    along, across = np.reshape(along, (-1, 1, 1)), np.reshape(across, (-1, 1, 1))
    return across * np.eye(3) + (along - across) * unit[..., :, None] * unit[..., None, :]


def shape_gradients(points, elements):
    """Of each corner's linear function; and each element's length, area or volume."""
    edges = points[elements[:, 1:]] - points[elements[:, :1]]
    metric = edges @ edges.swapaxes(1, 2)
    gradients = np.linalg.solve(metric, edges)
    sizes = np.sqrt(np.linalg.det(metric)) / math.factorial(edges.shape[1])
    return np.concatenate([-gradients.sum(1, keepdims=True), gradients], 1), sizes


class Operator:
    """m dV/dt = A V, from terms of A that may repeat a place."""

    def __init__(self, positions, mass, rows, columns, values):
        self.positions, self.mass = positions, mass
        places, which = np.unique(rows * len(mass) + columns, return_inverse=True)
        self.rows, self.columns = np.divmod(places, len(mass))
        self.values = np.bincount(which.ravel(), values.ravel())

    def rate(self, v):
        return np.bincount(self.rows, self.values * v[self.columns], len(v)) / self.mass

    def dense(self):
        matrix = np.zeros((len(self.mass),) * 2)
        matrix[self.rows, self.columns] = self.values
        return matrix

    def substeps(self, dt):
        v = np.random.default_rng(1).normal(size=len(self.mass))
        for _ in range(300):
            v = self.rate(v / np.linalg.norm(v))
        return math.ceil(dt * np.linalg.norm(v) / 1.8)


def finite_elements(points, elements, diffusivity):
    gradients, sizes = shape_gradients(points, elements)
    stiffness = sizes[:, None, None] * gradients @ diffusivity @ gradients.swapaxes(1, 2)
    mass = np.bincount(elements.ravel(), np.repeat(sizes, elements.shape[1])) / elements.shape[1]
    return Operator(points, mass, elements[:, :, None], elements[:, None, :], -stiffness)


def finite_volumes(points, elements, diffusivity):
    gradients, sizes = shape_gradients(points, elements)
    centers = points[elements].mean(1)
    faces = np.sort(elements[:, [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]]]).reshape(-1, 3)
    order = np.lexsort(faces.T)
    pairs = np.flatnonzero((faces[order[1:]] == faces[order[:-1]]).all(1))
    a, b = order[pairs], order[pairs + 1]  # the two sides of each inner face, as 4 x element + corner

    own = np.repeat(np.arange(len(elements)), 4)
    areas = -3 * sizes[:, None, None] * gradients
    conormals = (areas @ diffusivity).reshape(-1, 3)
    areas = areas.reshape(-1, 3)
    resistance = ((points[faces].mean(1) - centers[own]) * areas).sum(1) / (areas * conormals).sum(1)
    reach = resistance[:, None] * conormals
    across, samples = own.copy(), centers[own] + 2 * reach
    across[a], across[b] = own[b], own[a]
    samples[a], samples[b] = centers[own[b]], centers[own[a]]

    conductance = 1 / (resistance[a] + resistance[b])[:, None]
    missed = conductance * (reach[a] - reach[b] - centers[own[b]] + centers[own[a]])
    eight = np.concatenate([4 * own[side, None] + np.arange(4) for side in (a, b)], 1)
    offsets = samples[eight] - samples[eight].mean(1, keepdims=True)
    weights = (missed[:, None] @ np.linalg.pinv(offsets))[:, 0]
    flux = np.concatenate([conductance, -conductance, weights], 1)
    columns = np.concatenate([own[b, None], own[a, None], across[eight]], 1)
    return Operator(centers, sizes, np.stack([own[a], own[b]])[..., None], columns, np.stack([flux, -flux]))


class Tissue:
    """Each unknown's times of rising through `level` and of falling through -70 mV are kept, in turns."""

    def __init__(self, operator, scale=tp06.HEALTHY, substeps=None, level=0, dt=0.02):
        self.operator, self.scale, self.level, self.dt = operator, scale, level, dt
        self.substeps = substeps or operator.substeps(dt)
        self.state = {name: np.full(len(operator.mass), value) for name, value in (tp06.GATES | tp06.OTHERS).items()}
        self.steps, self.excited = 0, np.zeros(len(operator.mass), bool)
        self.crossings = [[] for _ in operator.mass]

    def run(self, until, stimulus=0):
        while self.steps < round(until / self.dt):
            before = self.state["v"]
            self.state = tp06.step(self.state, stimulus, self.dt, self.scale)
            v = self.state["v"]
            for _ in range(self.substeps):
                v += self.dt / self.substeps * self.operator.rate(v)
            for i in np.flatnonzero(np.where(self.excited, v <= -70, v >= self.level)):
                level = -70 if self.excited[i] else self.level
                self.crossings[i].append((self.steps + (level - before[i]) / (v[i] - before[i])) * self.dt)
                self.excited[i] ^= True
            self.steps += 1
        return self

    def activation(self):
        return np.array([times[0] if times else np.nan for times in self.crossings])
