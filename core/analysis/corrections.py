"""Ways to make cosines reflect meaning. Each is fitted on the sentences, without their pairing."""

from collections.abc import Collection

import numpy as np

from ..arrays import Floats, Vectors
from .geometry import centred, row_blocks, unit

CORRECTIONS = ("centre", "whiten", "csls")
FITTING_NOTE = "Corrections were fitted on the scored sentences, without their pairing."
_SHRINKAGE = 0.5  # of the mean eigenvalue
_CSLS_NEIGHBOURS = 10


def corrected(
    sources: Vectors, targets: Vectors, corrections: Collection[str], precision: str
) -> tuple[Floats, Floats]:
    """Both languages as unit vectors, centred and whitened if asked."""
    both = np.concatenate([sources, targets], dtype=np.float64)
    sides = slice(len(sources)), slice(len(sources), None)
    if "centre" in corrections:
        for side in sides:
            both[side] = centred(both[side])
    elif "whiten" in corrections:
        both = centred(both)
    if "whiten" in corrections:
        both = _whitened(both)
    # In float32, rounding would put an order on vectors that are all the same.
    both = unit(both, precision if np.ptp(both, axis=0).any() else "float64")
    return both[sides[0]], both[sides[1]]


def hubness(candidates: Floats, queries: Floats) -> Floats:
    """Each candidate's mean cosine to its nearest queries: what CSLS takes off its scores."""
    own = candidates is queries
    nearest = min(_CSLS_NEIGHBOURS, len(queries) - own)
    means = np.empty(len(candidates))
    for block in row_blocks(len(candidates), len(queries)):
        cosines = candidates[block] @ queries.T
        if own:
            np.fill_diagonal(cosines[:, block], -np.inf)
        means[block] = np.partition(cosines, -nearest, axis=1)[:, -nearest:].mean(axis=1)
    return means


def _whitened(vectors: Floats) -> Floats:
    variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    if not variances.any():
        return vectors
    return np.asarray(vectors @ (axes / np.sqrt(variances + _SHRINKAGE * variances.mean())))
