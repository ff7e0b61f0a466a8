"""Makes again the numbers that the receptors' tests are held to, with no random number. Lengths are in nm."""

import h5py
import numpy as np
import pytest
from pytest import approx


def patchy_bond(depth):
    """The integral of exp(-U) over one pair of sites' bond, in nm^2; and the bond's mean length."""
    half_angle = np.radians(20)
    tilts = (np.arange(60) + 0.5) / 60 * half_angle
    aligned = (1 - (1 - np.cos(tilts)) / (1 - np.cos(half_angle))) ** 2
    r = 3 + (np.arange(500) + 0.5) / 100
    well = depth * (1 - np.clip((r - 6) / 2, 0, 1) ** 2) ** 2
    over_angles = np.exp(well[:, None] * np.outer(aligned, aligned).ravel()).mean(axis=1) * (half_angle / np.pi) ** 2
    weights = 2 * np.pi * r * 0.01 * np.exp(-200 * np.maximum(1 - r / 6, 0) ** 2) * over_angles
    return weights.sum(), np.average(r, weights=weights)


def mass_action(constants, sites, ligand_sites, area):
    """The bonds of each kind of site, which compete for the ligands' sites."""
    constants, sites, free = np.array(constants) / area, np.array(sites), ligand_sites
    for _ in range(200):
        free = ligand_sites / (1 + np.sum(constants * sites / (1 + constants * free)))
    return sites * constants * free / (1 + constants * free)


def gated_pair(sites):
    """A preset's receptor with so many sites, and a ligand, in 24 nm by 24: the steady Fokker-Planck equation.

    A ligand's gate is always open, so only the distance and the receptor's angle matter. Returns the share of the time
    that they are bound, the bond's mean length, and the association constant.
    """
    diffusion, rotation, dr, da = 0.8836, 0.0736459, 0.02, np.radians(3)
    r = np.arange(4.8 + dr / 2, 24 / np.sqrt(np.pi), dr)[:, None]  # a disc of the same area
    half = np.pi / sites
    angle = (np.arange(round(half / da)) + 0.5) * da  # the other side is its mirror image
    is_open = angle < np.radians(60)
    u = (6 / np.minimum(r, 10)) ** 6
    radial = 6 * (u * u - u - u * is_open) - np.log(r)  # the mean of the two particles' potentials
    s = angle / half
    turning = rotation + 2 * diffusion / r**2
    angular = 3**1.5 * 1e4 / 2880 * np.maximum(1 - r / 10, 0) * half * (s**2 / 2 - s**4 / 4) * rotation / turning

    def rates(potential, axis, scale):  # of hops up and down an axis
        return [scale * np.exp(sign * np.diff(potential, axis=axis) / 2) for sign in (-1, 1)]

    (out, back), (up, down) = rates(radial, 0, 2 * diffusion / dr**2), rates(angular, 1, turning / da**2)
    inner, folded = [], 0  # block elimination from the innermost ring on: its density is inner[i] @ the next one's
    for i in range(len(r)):
        generator = np.diag(up[i], -1) + np.diag(down[i], 1) + folded
        leaving = out[i] if i + 1 < len(r) else 0
        generator -= np.diag(generator.sum(axis=0) + leaving)
        if i + 1 < len(r):
            inner.append(np.linalg.solve(-generator, np.diag(back[i])))
            folded = out[i][:, None] * inner[-1]
    rings = [abs(np.linalg.svd(generator)[2][-1])]
    for matrix in reversed(inner):
        rings.insert(0, matrix @ rings[0])
    density = np.array(rings) / np.sum(rings)
    bound = density * (r < 7.5) * is_open
    return bound.sum(), (bound * r).sum() / bound.sum(), bound.sum() * 2 * np.pi * r[-1, 0] * dr / density[-1].sum()


@pytest.mark.parametrize(("depth", "constant"), [(6, 14.888), (10, 351.04), (14, 11928), (20, 3.0027e6)])
def test_the_association_constants(depth, constant):
    assert patchy_bond(depth)[0] == approx(constant, rel=5e-4)


@pytest.mark.parametrize(("depth", "share", "length"), [(8, 0.4614, 6.1201), (10, 0.8179, 6.0615)])
def test_a_patchy_pair_by_boltzmanns_law(depth, share, length):
    bound, found = patchy_bond(depth)
    excluded = np.pi * 36 * (1 - np.sqrt(np.pi / 200) + 1 / 200)
    assert 6 * bound / (6 * bound + 24 * 24 - excluded - 6 * patchy_bond(0)[0]) == approx(share, abs=2e-4)
    assert found == approx(length, abs=2e-4)


def test_forty_patchy_particles_by_wertheims_theory():
    """Mass action, times the contact value of the discs' pair correlation (Henderson's)."""
    covered = 40 * np.pi * (3 * (1 - np.sqrt(np.pi / 200) / 2)) ** 2 / 200**2
    contact_value = (1 - 7 * covered / 16) / (1 - covered) ** 2
    (bonds,) = mass_action([patchy_bond(10)[0] * contact_value], [40], 60, 200**2)
    assert bonds == approx(12.15, abs=0.05)
    assert 20 * (bonds / 40) ** 2 == approx(1.80, abs=0.07)


def test_patchy_bonds_at_the_papers_density_by_mass_action():
    constant = patchy_bond(12)[0]
    with_ligands = mass_action([constant], [192 + 2 * 2688], 3 * 2880, 1e8).sum()
    assert with_ligands + constant * 192**2 / 2e8 == approx(757, abs=2)


def test_a_gated_pair_by_the_fokker_planck_equation():
    share, length, _ = gated_pair(2)
    assert share == approx(0.690, abs=0.003)
    assert length == approx(6.228, abs=0.004)


def test_the_papers_case_by_mass_action_on_its_pairs():
    """It leaves out the few pairs of monomers, and takes a site to hold one partner."""
    bonds = mass_action([gated_pair(1)[2] / 3, gated_pair(2)[2] / 6], [192, 2 * 2688], 3 * 2880, 1e8)
    assert bonds.sum() == approx(127, abs=4)


def test_ripleys_h_of_egfr_by_a_direct_sum(shared):
    with h5py.File(shared / "data/receptors/localizations/picasso_egfr_mols.hdf5") as file:
        points = 130 * (file["locs"]["x"].astype(float) + 1j * file["locs"]["y"].astype(float))
    radius, radii = 3250, np.array([30, 100, 500])
    discs = [points[abs(points - center) <= radius] for center in (23400 + 30089j, 36787 + 36745j, 39434 + 22646j)]
    distances = np.concatenate([abs(disc[:, None] - disc)[np.triu_indices(len(disc), 1)] for disc in discs])
    x = distances[distances <= 500] / (2 * radius)
    weights = np.pi / (2 * (np.arccos(x) - x * np.sqrt(1 - x * x)))  # a disc's area over its overlap with itself
    count = sum(map(len, discs))
    k = [2 * weights[2 * radius * x <= r].sum() * 3 * np.pi * radius**2 / (count * (count - 1)) for r in radii]
    assert np.sqrt(np.array(k) / np.pi) - radii == approx([15.6, 15.5, 15.7], abs=0.1)
