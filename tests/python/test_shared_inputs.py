"""A run that takes its prepared inputs from earlier runs gives what a fresh one gives, whichever key has changed."""

from pathlib import Path

import nibabel
import numpy as np
import pytest

import vivace as vv

EXAMPLES = Path(__file__).parents[2] / "examples"


def tumor_from_a_scan(folder):
    mask = nibabel.load(EXAMPLES / "tumor/segmentation/mask.nii.gz")
    for name, dose in ("full", 1), ("empty", 0):
        nibabel.save(nibabel.Nifti1Image(np.full(mask.shape, dose, np.float32), mask.affine), folder / f"{name}.nii")
    return (
        EXAMPLES / "tumor/segmentation/case.toml",
        {"time.end": 0.01, "grid.spacing": 3},
        [
            {"growth.mitosis": 0.1},
            {"initial[0].labels": {"viable": [2], "dead": [1]}},
            {"initial[0].dead": 0.2},
            {"interface.tumor_width": 2},
            {"matrix.rest_fraction": 0.3},
            {"grid.cells": [20, 20, 20]},
            *({"radiation.fractions": [{"time": 0, "map": str(folder / f"{n}.nii")}]} for n in ("full", "empty")),
        ],
    )


def tumor_from_cells(folder):
    points = 15.0 * (np.indices([12] * 3).reshape(3, -1).T - 5.5)
    cells = [[*point, 3000] for point in points if np.linalg.norm(point) < 85]
    np.savetxt(folder / "cells.csv", cells, delimiter=",", header="x,y,z,volume", comments="")
    balls = [{"ball": {"center": [x, 0.3, 0.3], "radius": 0.16}} for x in (0.25, 0.4)]
    case = {"model": "tumor", "medium": True, "time": {"end": 0.01}, "grid": {"cells": [16, 16, 16]}}
    changes = [{"grid.spacing": 0.035}, {"matrix.rest_fraction": 0.3}, {"initial": balls}]
    changes.append({"initial": balls, "initial[1].ball.radius": 0.17})
    return case | {"initial": [{"cells": str(folder / "cells.csv")}]}, {}, changes


def localizations(folder):
    points = np.random.default_rng(1).uniform(0, 400, (400, 2))
    points = np.vstack([points[np.linalg.norm(points - 200, axis=1) < 200], [np.nan, 0]])
    np.savetxt(folder / "points.csv", points, delimiter=",", header="x [nm],y [nm]", comments="")
    return str(folder / "points.csv")


def receptors_from_a_table(folder):
    start = {"file": localizations(folder), "fractions": {"DR5": 1, "TRAIL": 1}}
    changes = [{"seed": 2}, {"species[0].radius": 5}, {"start.merge": 8}, {"start.overlaps": "drop"}]
    changes += [{"start.fractions.DR5": 3}, {"membrane.boundary": "reflecting"}, {"start.window": [0, 0, 300, 300]}]
    return EXAMPLES / "receptors/trail/case.toml", {"start": start, "replicas": 1, "time.end": 1}, changes


def receptors_analyzed(folder):
    case = {"model": "receptors", "task": "analyze", "points": {"file": localizations(folder)}}
    return case, {}, [{"outline": False}, {"points.merge": 8}, {"points.discs": [[200, 200, 150]]}]


def proliferation_fitted(folder):
    changes = [{"threshold": 20}, {"bins.count": 41}, {"founders": 500}, {"sample[0].time": 100}]
    changes += [{"sample[0].scale": 1.1}, {"sample[0].file": "day14.txt"}, {"sample[1].held_out": False}]
    changes += [{"autofluorescence": {"mean": 2, "sd": sd}} for sd in (1, 2)] + [{"compensate": True}]
    quick = {"candidates": ["P"], "swarms": 1, "particles": 4, "iterations": 2, "polish": False}
    return EXAMPLES / "proliferation/fit/case.toml", {"fit": quick}, changes


def proliferation_peaks(folder):
    changes = [{"background": 100}, {"window.min": 5000}, {"sample[0].file": "unstimulated.txt"}, {"compensate": True}]
    return EXAMPLES / "proliferation/peaks/case.toml", {"starts": 1}, changes


@pytest.mark.parametrize(
    "variants",
    [
        tumor_from_a_scan,
        tumor_from_cells,
        receptors_from_a_table,
        receptors_analyzed,
        proliferation_fitted,
        proliferation_peaks,
    ],
)
def test_a_run_on_shared_inputs_equals_a_fresh_one(variants, tmp_path):
    case, common, changes = variants(tmp_path)
    shared = vv.Model(case, set=common, device="cpu", threads=1)
    plain = shared.run()
    for values in [*changes, {}]:
        found = shared.run(values)
        fresh = vv.Model(case, set=common | values, device="cpu", threads=1).run()
        assert (found.state_hash, found.warnings) == (fresh.state_hash, fresh.warnings), values
        assert ((found.state_hash, found.warnings) == (plain.state_hash, plain.warnings)) == (not values), values
