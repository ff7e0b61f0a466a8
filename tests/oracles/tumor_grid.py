"""Finite volumes on a square or cubic grid, for the tumor's oracles. Linear problems go to conjugate gradients."""

import numpy as np


def part(x, axis, first, end):
    return x[(slice(None),) * axis + (slice(first, end),)]


def low(x, axis):
    return part(x, axis, 0, -1)


def high(x, axis):
    return part(x, axis, 1, None)


def padded(x, axis, edge=1.0):
    """With a layer at each end, which is `edge` times the one beside it."""
    return np.concatenate([edge * part(x, axis, 0, 1), x, edge * part(x, axis, -1, None)], axis)


def rise(x, axis):
    """Across each face; none across a wall."""
    return np.diff(padded(x, axis), axis=axis)


def on_faces(x, axis):
    x = padded(x, axis)
    return (low(x, axis) + high(x, axis)) / 2


def positive(x):
    return np.maximum(x, 0)


def conjugate_gradients(apply, right, x, precondition=lambda residual: residual, tolerance=1e-7):
    residual = right - apply(x)
    enough = tolerance * np.linalg.norm(right) + 1e-14
    direction, before = 0, 1
    for _ in range(5000):
        if np.linalg.norm(residual) <= enough:
            return x
        guess = precondition(residual)
        product = np.vdot(residual, guess)
        direction = guess + product / before * direction
        before = product
        image = apply(direction)
        length = product / np.vdot(direction, image)
        x, residual = x + length * direction, residual - length * image
    raise ArithmeticError("conjugate gradients did not converge")


class Grid:
    """A quadrant or an octant: the walls through the origin are mirrors."""

    def __init__(self, dimensions, cells, spacing):
        self.axes, self.spacing, self.shape = range(dimensions), spacing, (cells,) * dimensions
        self.points = (np.indices(self.shape) + 0.5) * spacing
        self.modes = {}
        for fixed in False, True:  # whether the far walls hold a value
            matrix = 2 * np.eye(cells) - np.eye(cells, k=1) - np.eye(cells, k=-1)
            matrix[0, 0], matrix[-1, -1] = 1, 3 if fixed else 1
            values, vectors = np.linalg.eigh(matrix / spacing**2)
            self.modes[fixed] = sum(np.meshgrid(*[values] * dimensions, indexing="ij")), vectors

    def integral(self, x):
        return x.sum() * (2 * self.spacing) ** len(self.axes)

    def divergence(self, fluxes):
        return sum(np.diff(fluxes[a], axis=a) for a in self.axes) / self.spacing

    def outflow(self, fluxes):
        return sum(positive(high(fluxes[a], a)) + positive(-low(fluxes[a], a)) for a in self.axes) / self.spacing

    def laplacian(self, x):
        return self.divergence([rise(x, a) for a in self.axes]) / self.spacing

    def inverse(self, x, constant, diffusivity, fixed=False):
        """(constant - diffusivity lap)^-1 x, through the Laplacian's eigenvectors."""
        values, vectors = self.modes[fixed]
        for _ in self.axes:
            x = np.tensordot(x, vectors, (0, 0))
        x = x / (constant + diffusivity * values)
        for _ in self.axes:
            x = np.tensordot(x, vectors, (0, 1))
        return x

    def on_far_walls(self, values):
        """2/h^2 times each far wall's value, in the voxels beside it."""
        total = np.zeros(self.shape)
        for a in self.axes:
            part(total, a, -1, None)[...] += 2 * values[a] / self.spacing**2
        return total

    def steady(self, diffusivity, absorption, source, guess, wall=None):
        """-D lap x + a x = s, with `wall` on the far walls or else no flux."""
        fixed, mean = wall is not None, np.mean(absorption)
        leak = diffusivity * self.on_far_walls([fixed] * len(self.axes))
        return conjugate_gradients(
            lambda x: (absorption + leak) * x - diffusivity * self.laplacian(x),
            source + leak * (wall or 0),
            guess,
            lambda residual: self.inverse(residual, mean, diffusivity, fixed),
        )

    def upwind(self, x, speeds):
        """On each axis's faces, by MUSCL with van Leer's limiter."""
        faces = []
        for a in self.axes:
            rises = rise(x, a)
            product = low(rises, a) * high(rises, a)
            slope = positive(product) / np.where(product > 0, low(rises, a) + high(rises, a), 1)
            faces.append(np.where(speeds[a] > 0, low(padded(x + slope, a), a), high(padded(x - slope, a), a)))
        return faces
