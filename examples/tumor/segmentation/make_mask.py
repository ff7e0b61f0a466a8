"""Writes mask.nii.gz: three lobes of tumor (label 1) around a necrotic core (2), on thick, tilted slices."""

from pathlib import Path

import nibabel
import numpy as np

SPACING = np.array([1.0, 1.0, 2.5])
SHAPE = (64, 64, 24)
BALLS = [((30, 30, 28), 11, 1), ((40, 35, 31), 8, 1), ((25, 39, 34), 7, 1), ((30, 30, 28), 5, 2)]

points = np.moveaxis(np.indices(SHAPE), 0, -1) * SPACING
labels = np.zeros(SHAPE, np.uint8)
for center, radius, label in BALLS:
    labels[np.linalg.norm(points - center, axis=-1) < radius] = label

affine = np.eye(4)
affine[:3, :3] = np.array([[-1, 0, 0], [0, 0.96, -0.28], [0, 0.28, 0.96]]) * SPACING
affine[:3, 3] = (40, -20, 100)
nibabel.save(nibabel.Nifti1Image(labels, affine), Path(__file__).with_name("mask.nii.gz"))
