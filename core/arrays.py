"""The arrays that pass between modules, and their cosine geometry.

That is in float64 by default: BOS cosines can differ in the seventh digit only.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]
Strings = NDArray[np.object_]

TIE = 1e-12
"""Cosines that differ by no more than this are equal."""
_NOISE = 1e-5  # of a vector's length: what float32 arithmetic may leave between equal vectors
_BLOCK_CELLS = 3_000_000


def unit(vectors: Vectors | Floats, precision: str = "float64") -> Floats:
    """Scaled to length 1 along the last axis. A zero vector stays zero."""
    scaled: Floats = vectors.astype(precision)
    lengths = np.linalg.norm(scaled, axis=-1, keepdims=True)
    np.divide(scaled, lengths, out=scaled, where=lengths > 0)
    return scaled


def centred(vectors: Vectors | Floats, mean: Floats | None = None) -> Floats:
    """Less `mean`, their own by default. Mere rounding noise becomes zero, not a direction."""
    if mean is None:
        mean = vectors.mean(axis=0, dtype=np.float64)
    rest: Floats = vectors - mean
    rest[np.linalg.norm(rest, axis=-1) <= _NOISE * np.linalg.norm(mean, axis=-1)] = 0
    return rest


def row_blocks(rows: int, columns: int, roominess: int = 1) -> Iterator[slice]:
    """Slices of a rows × columns matrix, small enough that the whole never has to exist."""
    step = max(1, roominess * _BLOCK_CELLS // columns)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))
