"""Pairs of near points, for the agents' oracles."""

import numpy as np
from numpy.typing import NDArray


def pairs_within(
    reach: float, these: NDArray[np.float64], those: NDArray[np.float64], side: float
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Indices into `these` and into `those`, in a periodic cube. Only the 27 bins around a point are searched."""
    across = int(side // reach)
    own, other = ((points * across // side).astype(int) % across for points in (these, those))
    bins = other @ [across**2, across, 1]
    counts = np.bincount(bins, minlength=across**3)
    x, y, z = (own.T[:, :, None] + [-1, 0, 1]) % across
    around = ((x[:, :, None, None] * across + y[:, None, :, None]) * across + z[:, None, None, :]).ravel()
    found = counts[around]
    i = np.repeat(np.arange(len(around)) // 27, found)
    j = np.argsort(bins)[np.repeat(counts.cumsum()[around] - found.cumsum(), found) + np.arange(len(i))]
    apart = these[i] - those[j]
    apart -= side * np.rint(apart / side)
    near = np.einsum("ij,ij->i", apart, apart) < reach**2
    return i[near], j[near]
