"""Makes again the numbers that proliferation's tests are held to, by the trapezoid rule and plain least squares."""

import csv
import math

import numpy as np
import pytest
from pytest import approx

EDGES = np.geomspace(10, 1e4, 100)
THRESHOLD = 11


def density(law, mean, sd, t):
    """Not normalized."""
    if law == "normal":
        return np.exp(-0.5 * ((t - mean) / sd) ** 2)
    t = np.maximum(t, 1e-9)
    if law == "gamma":
        return (t / mean) ** ((mean / sd) ** 2 - 1) * np.exp(-t * mean / sd**2)
    variance = np.log1p((sd / mean) ** 2)
    return np.exp(-((np.log(t / mean) + variance / 2) ** 2) / (2 * variance)) / t


def beyond(values):
    return np.cumsum(values[::-1])[::-1] - values / 2


def generation_chances(law, mean, sd, time, start, steps=2048):
    """That a line of descent is in generation 0, ..., 12."""
    t = np.arange(0, time + mean + (8 if law == "normal" else 30) * sd, time / steps)
    masses = density(law, mean, sd, t)
    masses[0] /= 2
    masses /= masses.sum()
    if start == "birth":
        waiting = beyond(masses)
    elif start == "growing":
        rate = 0
        for _ in range(20):  # Newton's method for the Euler-Lotka equation
            discounted = masses * np.exp(-rate * t)
            rate += np.log(2 * discounted.sum()) * discounted.sum() / (discounted @ t)
        waiting = 2 * (beyond(masses) - np.exp(rate * t) * beyond(discounted))
    else:
        waiting = beyond(masses) - t * beyond(masses / np.maximum(t, t[1]))
    divided = 1 - waiting[: steps + 1]
    divided[0] = 0
    spectrum, chances = np.fft.rfft(masses[: steps + 1], 4 * steps), [1]
    for _ in range(14):
        chances.append(divided[-1])
        divided = np.fft.irfft(np.fft.rfft(divided, 4 * steps) * spectrum)[: steps + 1]
    if start == "procell":
        del chances[1]
    return -np.diff(chances)[:13]


def least_squares(residuals, x, low, high):
    """Levenberg-Marquardt, which holds the numbers that press on a bound."""
    low, high, damping = np.array(low, float), np.array(high, float), 1e-2
    x = np.clip(x, low, high)
    for _ in range(150):
        now = residuals(x)
        jacobian = np.array([residuals(x + step) - now for step in np.diag(1e-6 * (high - low))]).T * 1e6
        slope = jacobian.T @ now
        jacobian[:, ((x <= low) & (slope > 0)) | ((x >= high) & (slope < 0))] = 0
        normal = jacobian.T @ jacobian
        while damping < 1e8:
            step = np.linalg.solve(normal + np.diag(damping * np.diag(normal) + 1e-9), -jacobian.T @ now)
            trial = np.clip(x + step * (high - low), low, high)
            if (gain := now @ now - np.sum(residuals(trial) ** 2)) > 0:
                x, damping = trial, damping / 5
                break
            damping *= 5
        if damping >= 1e8 or gain < 1e-7 * (now @ now):
            break
    return x


def hellinger_residuals(counts, model):
    return (np.sqrt(model) - np.sqrt(counts)) / np.sqrt(2)


def deviance_residuals(counts, model):
    model = model + 1e-6 * counts.mean()  # the strays, which may fall into any bin
    deviance = 2 * (counts * np.log(np.maximum(counts, 1) / model) - counts + model)
    return np.sign(counts - model) * np.sqrt(np.maximum(deviance, 0))


class Chase:
    def __init__(self, shared, initial, final):
        def binned(levels, counts):
            return np.bincount(np.searchsorted(EDGES, levels), counts, len(EDGES) + 1)

        folder = shared / "data/proliferation/aml"
        (levels, counts), end = (np.loadtxt(folder / f"AML9_Exp3_{name}_GFPpos.txt").T for name in (initial, final))
        self.observed = binned(end[0], end[1] * (end[0] >= THRESHOLD))[:-1]
        self.columns = np.array(
            [binned(levels / 2**g, 2**g * counts * ((g == 0) | (levels / 2**g > THRESHOLD))) for g in range(13)]
        )

    def expected(self, populations, time=240, start="procell", steps=2048):
        """Each dividing population is a share, a mean and an sd. The rest are quiescent."""
        chances = sum(share * generation_chances("normal", *law, time, start, steps) for share, *law in populations)
        chances[0] += 1 - sum(share for share, *_ in populations)
        return chances @ self.columns

    def least_distance(self, name, start, measure=hellinger_residuals):
        """`start` has each dividing population's mean and sd, then the quiescent share, then the slow cells' part."""
        bounds = [(30, 250), (1, 40)] if "P" in name else [(63, 250), (1, 40), (30, 63), (1, 30)]
        bounds += [(0, 1)] * (("Q" in name) + ("S" in name))

        def residuals(x):
            dividing = 1 - x[2 if "P" in name else 4] if "Q" in name else 1
            parts = [(1, *x[:2])] if "P" in name else [(x[-1], *x[:2]), (1 - x[-1], *x[2:4])]
            model = np.maximum(self.expected([(dividing * part, *law) for part, *law in parts], steps=512)[:-1], 0)
            return measure(self.observed, model * self.observed.sum() / model.sum())

        return np.linalg.norm(residuals(least_squares(residuals, start, *zip(*bounds, strict=True))))


def test_the_table_of_generations(shared):
    lines = (shared / "data/proliferation/reference/generation_probabilities.csv").read_text().splitlines()
    assert len(lines) > 40
    for law, mean, sd, time, start, *chances in csv.reader(lines[1:]):
        found = generation_chances(law, float(mean), float(sd), float(time), start, 8192)
        assert found == approx([float(chance) for chance in chances], abs=2e-5), (law, mean, sd, time, start)


@pytest.mark.parametrize(
    ("start", "time", "cells"), [("procell", 240, 1120070), ("birth", 240, 1529361), ("procell", 504, 2412367)]
)
def test_the_visible_cells_of_the_published_marrow_model(shared, start, time, cells):
    chase = Chase(shared, "t10d_UT1_BM", "t10d_DOX3_BM")
    assert chase.expected([(0.47, 63.7, 28.9), (0.47, 41.1, 14.3)], time, start).sum() == approx(cells, rel=2e-5)


@pytest.mark.parametrize(
    ("organ", "name", "start", "distance"),
    [
        ("marrow", "P", [46.1, 28.9], 18.238),
        ("marrow", "PQ", [46, 26.4, 0.14], 16.131),
        ("marrow", "SF", [83.9, 26.6, 44.2, 19.5, 0.28], 12.209),
        ("marrow", "SFQ", [63.7, 28.9, 41.1, 14.3, 0.06, 0.5], 11.537),
        ("spleen", "PQ", [60, 30, 0.3], 11.816),
        ("spleen", "SF", [150, 30, 50, 20, 0.5], 10.446),
        ("spleen", "SFQ", [86.8, 20, 47.7, 20, 0.26, 0.5], 9.071),
    ],
)
def test_the_least_distances_near_the_published_parameters(shared, organ, name, start, distance):
    files = {"marrow": ("t10d_UT1_BM", "t10d_DOX3_BM"), "spleen": ("t10d_UT2_SPL", "t10d_DOX2_SPL")}[organ]
    assert Chase(shared, *files).least_distance(name, start) == approx(distance, abs=0.005)


def stained(file, stain):
    """One channel of an FCS file of floats."""
    data = file.read_bytes()
    first, last, begin = (int(data[at : at + 8]) for at in (10, 18, 26))
    words = data[first + 1 : last].decode("latin-1").split(chr(data[first]))
    keys = dict(zip(words[::2], words[1::2], strict=False))
    channels, order = int(keys["$PAR"]), "<" if keys["$BYTEORD"].startswith("1") else ">"
    column = [keys.get(f"$P{n + 1}S") for n in range(channels)].index(stain)
    return np.frombuffer(data, order + "f4", channels * int(keys["$TOT"]), begin)[column::channels].astype(float)


@pytest.mark.parametrize(
    ("dye", "background", "expected"),
    [
        ("CFSE", 170, [61.9, 1.138, 1.838, 0.495]),
        ("CTV", 270, [64.1, 1.179, 1.840, 0.495]),
        ("CPD", 60, [58.7, 1.087, 1.852, 0.543]),
    ],
)
def test_the_indices_of_three_dyes_by_normal_peaks(shared, dye, background, expected):
    folder = shared / "data/proliferation/dye"
    control = np.median(stained(folder / "quah2012_unstimulated.fcs", dye))
    edges, g = np.linspace(2.5, 5.2, 136), np.arange(8)
    counts = np.histogram(stained(folder / f"quah2012_{dye.lower()}.fcs", dye), 10**edges)[0]

    def residuals(x):  # the undivided level, the ratio, the width, the noise, and the cells of each generation
        centers = background + x[0] * x[1] ** g
        widths = np.hypot(x[2], x[3] / (centers * np.log(10)))
        below = np.vectorize(math.erf)((edges[:, None] - np.log10(centers)) / (np.sqrt(2) * widths)) / 2
        model = np.diff(below @ x[4:]) + 1e-3 * counts.mean()
        return deviance_residuals(counts, model)

    low = [control / 1.41, 0.4, 0.01, 0, *[0] * 8]
    high = [control * 1.41, 0.6, 0.3, 1e4, *[counts.sum()] * 8]
    starts = [
        [level * control, ratio, 0.08, 500, *[counts.sum() / 8] * 8] for level in (0.8, 0.9, 1) for ratio in (0.5, 0.55)
    ]
    best = min((least_squares(residuals, x, low, high) for x in starts), key=lambda x: np.sum(residuals(x) ** 2))
    founders = best[4:] / 2.0**g
    divided, divisions = founders[1:].sum(), g @ founders
    found = [100 * divided / founders.sum(), divisions / founders.sum(), divisions / divided, best[1]]
    assert found == approx(expected, rel=3e-3)


def lognormal_masses(mean, sd, t):
    masses = density("lognormal", mean, sd, t)
    return masses / masses.sum()


def test_the_generations_of_cyton2():
    t = np.arange(0, 2000, 0.01)
    first, stop, life = (lognormal_masses(*law, t) for law in ((40, 8), (70, 15), (110, 40)))
    divided = [1] + [first @ (np.interp(t + 10 * g, t, beyond(stop)) * (t + 10 * g < 96)) for g in range(6)]
    cells = -np.diff(divided) * 2.0 ** np.arange(6) * np.interp(96, t, beyond(life))
    assert cells == approx([0.0160, 0.0946, 0.4127, 1.1186, 2.0218, 2.7273], abs=2e-3)


def test_the_generations_and_the_label_with_death_decay_and_noise():
    t, g = np.arange(0, 400, 0.02), np.arange(14)
    masses, cycle, divided = lognormal_masses(45, 15, t), lognormal_masses(14, 4, t), [1]
    for _ in g:
        divided.append(np.interp(96, t, np.cumsum(masses) - masses / 2))
        masses = np.fft.irfft(np.fft.rfft(masses, 2 * len(t)) * np.fft.rfft(cycle, 2 * len(t)))[: len(t)]
    cells = -np.diff(divided) * (2 * 0.9) ** g * np.exp(-0.004 * 96)
    assert cells[:8] == approx([0.00427, 0.02144, 0.13474, 0.68664, 2.29201, 3.84737, 2.53662, 0.53938], abs=1e-3)

    z, weights = np.polynomial.hermite_e.hermegauss(200)
    variance = g[:, None] * np.log1p(0.05**2)  # of the partitions' logarithm
    labels = 5e4 * 0.5 ** g[:, None] * np.exp(-0.002 * 96 - variance / 2 + np.sqrt(0.12**2 + variance) * z)
    for level, share in [(1000, 0.2759), (2000, 0.6834), (5000, 0.9381)]:
        below = (1 + np.vectorize(math.erf)((level - 200 - labels) / (80 * np.sqrt(2)))) / 2
        assert cells @ below @ weights / (cells.sum() * weights.sum()) == approx(share, abs=2e-3)


@pytest.mark.parametrize(
    ("name", "start", "deviance"),
    [
        ("SFQ", [63.7, 28.9, 41.1, 14.3, 0.06, 0.5], 1064.9),
        ("SF", [83.9, 26.6, 44.2, 19.5, 0.28], 1247.1),
        ("PQ", [46, 26.4, 0.14], 2078.3),
        ("P", [46.1, 28.9], 3102.6),
    ],
)
def test_the_least_deviances_of_the_marrow(shared, name, start, deviance):
    least = Chase(shared, "t10d_UT1_BM", "t10d_DOX3_BM").least_distance(name, start, deviance_residuals)
    assert least**2 == approx(deviance, abs=1)
