"""Ways to make cosines reflect meaning. Each is fitted on the sentences, without their pairing."""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from ..arrays import Floats, Vectors
from ..geometry import centred, row_blocks, unit
from .arithmetic import HOST, Matrix, OnHost

CORRECTIONS = ("centre", "whiten", "csls")
FITTING_NOTE = "Corrections were fitted on the scored sentences, without their pairing."
_SHRINKAGE = 0.5  # of the mean eigenvalue
_CSLS_NEIGHBOURS = 10


def corrected(
    sources: Vectors, targets: Vectors, corrections: Collection[str], precision: str
) -> tuple[Floats, Floats]:
    """Both languages as unit vectors, centred and whitened if asked."""
    both = np.concatenate([sources, targets], dtype=np.float64)
    sides = both[: len(sources)], both[len(sources) :]
    if "centre" in corrections or "whiten" in corrections:
        for group in sides if "centre" in corrections else [both]:
            _apply(partial(centred, mean=group.mean(axis=0)), group)
    if "whiten" in corrections:
        _whiten(both)
    # In float32, rounding would put an order on vectors that are all the same.
    if not np.ptp(both, axis=0).any():
        precision = "float64"
    both = both.astype(precision, copy=False)
    _apply(partial(unit, precision=precision), both)
    return both[: len(sources)], both[len(sources) :]


def hubness(candidates: Matrix, queries: Matrix, on: OnHost = HOST) -> Matrix:
    """For each candidate, its `crowding` by the queries, other than itself."""
    means = on.put(np.empty(len(candidates)))
    for block in row_blocks(len(candidates), len(queries), on.roominess):
        cosines = candidates[block] @ queries.T
        if candidates is queries:
            diagonal = on.put(np.arange(len(cosines)))
            cosines[diagonal, diagonal + block.start] = -np.inf
        means[block] = crowding(cosines, len(queries) - (candidates is queries), on)
    return means


def crowding(cosines: Matrix, neighbours: int, on: OnHost = HOST) -> Matrix:
    """The mean of each row's highest cosines: what CSLS takes off a score, once for each side."""
    return on.mean_of_highest(cosines, min(_CSLS_NEIGHBOURS, neighbours))


def _whiten(vectors: Floats) -> None:
    variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    if variances.any():
        whitening = axes / np.sqrt(variances + _SHRINKAGE * variances.mean())
        _apply(lambda rows: rows @ whitening, vectors)


def _apply(change: Callable[[Floats], Floats], vectors: Floats) -> None:
    """In place and block by block, since a large pool has no room for copies."""
    for block in row_blocks(*vectors.shape):
        vectors[block] = change(vectors[block])
