"""Small cases, and patience."""

import time

# Cells that move, divide, die and cross periodic faces, with a substance.
TISSUE = {
    "model": "agents",
    "domain": {"min": [-100, -100, -100], "max": [100, 100, 100], "bounds": "periodic"},
    "time": {"end": 12},
    "substance": {"oxygen": {"diffusion": 1e4, "initial": 20}},
    "type": {
        "still": {"cycle": "none", "set": {"apoptosis": 0}},
        "busy": {
            "cycle": "live",
            "set": {"cycle entry": 0.01, "apoptosis": 0.002, "oxygen uptake": 1, "migration speed": 2},
        },
    },
    "cells": [
        {"type": "busy", "lattice": {"count": [12, 12, 12], "spacing": 16, "jitter": 2}},
        {"type": "still", "points": [[1, 2, 3]]},
    ],
    "output": {"every": 6},
}

# Would take hours.
ENDLESS = TISSUE | {
    "time": {"end": 1e7},
    "type": {"still": {"cycle": "none"}, "busy": {"cycle": "none", "set": {"apoptosis": 0}}},
    "output": {"every": 1e7, "checkpoint_every": 0},
}

EXPLOSION = {
    "model": "agents",
    "domain": {"min": [-100, -100, -100], "max": [100, 100, 100], "bounds": "open"},
    "time": {"end": 12},
    "type": {"cell": {"volume": {"law": "linear"}, "cycle": "none", "set": {"growth rate": 1e15}}},
    "cells": [{"lattice": {"count": [4, 2, 2], "spacing": 5}}],
}

# Makes the example cardiac/niederer small.
SLAB = {"time.end": 2, "mesh.box": [3, 2, 2], "probe": []}


def wait_until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
