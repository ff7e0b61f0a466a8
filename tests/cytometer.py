"""Made-up measurements of labeled cells, whose true values are known."""

import numpy as np

FOUNDERS = np.array([0.35, 0.15, 0.2, 0.17, 0.09, 0.04])  # 65% divide, and the division index is 1.62


def write_fcs(path, columns, stains=None, keywords=None):
    events = np.column_stack(list(columns.values())).astype("<f4")
    keys = {"$PAR": len(columns), "$TOT": len(events), "$MODE": "L", "$DATATYPE": "F", "$BYTEORD": "1,2,3,4"}
    for n, name in enumerate(columns, 1):
        keys |= {f"$P{n}N": name, f"$P{n}B": 32, f"$P{n}S": (stains or {}).get(name, " ")}
    text = "/" + "".join(f"{key}/{value}/" for key, value in (keys | (keywords or {})).items())
    first = 58 + len(text)
    offsets = "".join(f"{offset:8}" for offset in (58, first - 1, first, first + events.nbytes - 1, 0, 0))
    path.write_bytes(f"FCS3.1    {offsets}{text}".encode() + events.tobytes())


def dyed(random, sd, founders=(1,), events=10_000, level=5e4):
    """Cells of a dye whose peaks are `sd` decades wide, from founders with these shares in each generation."""
    cells = np.array(founders) * 2.0 ** np.arange(len(founders))
    generations = random.choice(len(cells), events, p=cells / cells.sum())
    return level * 10 ** random.normal(0, sd, events) / 2.0**generations


def founders_after(hours, quiescent=0.2, mean=55, sd=15):
    """Their shares by generation, from lines of descent that start at a uniform point of their cycles."""
    random = np.random.default_rng(0)
    cycles = np.abs(random.normal(mean, sd, (200_000, 14)))
    cycles[:, 0] *= random.uniform(size=len(cycles))
    shares = (1 - quiescent) * np.bincount((cycles.cumsum(axis=1) <= hours).sum(axis=1)) / len(cycles)
    shares[0] += quiescent
    return shares
