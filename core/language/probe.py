"""How well a linear classifier reads a label from vectors, and from how few of their dimensions."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Booleans, Floats, Integers, Vectors
from ..geometry import centred

_DIMENSIONS = (1, 2, 3, 5, 10, 20, 50, 100)
_SHRINKAGE = 0.1  # of the mean variance: there are often fewer sentences than dimensions


@dataclass(frozen=True)
class Probe:
    dimensions: tuple[int, ...]
    """How many principal components were kept. The last is the vectors' whole width."""
    confusions: Integers
    """Held-out counts [dimensions, true label, predicted label]."""

    @property
    def accuracies(self) -> Floats:
        right: Integers = np.trace(self.confusions, axis1=1, axis2=2)
        return right / int(self.confusions[0].sum())


def fit_probe(vectors: Vectors, labels: Integers, held_out: Booleans) -> Probe:
    """A shrunk linear discriminant. Neither it nor the components see the held-out rows.

    Labels count from 0, and each must occur among the other rows.
    """
    points = centred(vectors, vectors[~held_out].mean(axis=0, dtype=np.float64))
    points = points @ _components(points[~held_out])
    fitted, known, count = points[~held_out], labels[~held_out], labels.max() + 1
    means = np.stack([fitted[known == label].mean(axis=0) for label in range(count)])
    residuals = fitted - means[known]
    within, log_shares = residuals.T @ residuals / len(fitted), np.log(np.bincount(known))

    width = vectors.shape[1]
    dimensions = (*(kept for kept in _DIMENSIONS if kept < width), width)
    confusions = np.zeros((len(dimensions), count, count), np.int64)
    for confusion, kept in zip(confusions, dimensions, strict=True):
        spread, centres = within[:kept, :kept], means[:, :kept]
        ridge = _SHRINKAGE * spread.diagonal().mean() + 1e-12
        weights = np.linalg.solve(spread + ridge * np.eye(len(spread)), centres.T)
        offsets = log_shares - (centres * weights.T).sum(axis=1) / 2
        predicted = (points[held_out, :kept] @ weights + offsets).argmax(axis=1)
        np.add.at(confusion, (labels[held_out], predicted), 1)
    return Probe(dimensions, confusions)


def _components(points: Floats) -> Floats:
    """[dimension, component], strongest first, by whichever way is cheaper."""
    if len(points) < points.shape[1]:
        return np.asarray(np.linalg.svd(points, full_matrices=False).Vh.T)
    return np.asarray(np.linalg.eigh(points.T @ points).eigenvectors[:, ::-1])
