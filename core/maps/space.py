"""The full vectors that a map stands for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, Vectors
from ..geometry import centred, row_blocks, unit

FEWEST_FOR_MEAN = 3
"""With fewer sentences, a language's mean would be their meaning."""


@dataclass(frozen=True, eq=False)
class Space:
    points: Vectors
    """Unit vectors less `origin`. Their distances rank as cosines do, and even those of BOS
    vectors, whose cosines differ in the seventh digit, survive float32."""
    origin: Floats
    language_means: dict[str, Floats]
    overall_mean: Floats | None
    """Stands in for a language without a mean of its own. None if nothing is subtracted."""

    @classmethod
    def of(cls, vectors: Vectors, languages: Sequence[str], *, remove_language: bool) -> "Space":
        means, overall = {}, None
        if remove_language:
            codes = np.asarray(languages)
            overall = vectors.mean(axis=0, dtype=np.float64)
            means = {
                str(code): vectors[codes == code].mean(axis=0, dtype=np.float64)
                for code, count in zip(*np.unique(codes, return_counts=True), strict=True)
                if count >= FEWEST_FOR_MEAN
            }
        origin = np.zeros(vectors.shape[1]) if remove_language else unit(vectors[0])
        space = cls(np.empty_like(vectors), origin, means, overall)
        for block in row_blocks(*vectors.shape):
            space.points[block] = space.locate(vectors[block], languages[block])
        return space

    def locate(self, vectors: Vectors, languages: Sequence[str]) -> Vectors:
        """Any vectors, treated as `points` were."""
        rest: Vectors | Floats = vectors
        if self.overall_mean is not None:
            means = [self.language_means.get(code, self.overall_mean) for code in languages]
            rest = centred(vectors, np.array(means))
        return (unit(rest) - self.origin).astype(np.float32)

    def nearest(self, point: Vectors, count: int) -> tuple[Integers, Floats]:
        """The rows closest to a located point, and their distances from it."""
        blocks = row_blocks(*self.points.shape)
        gaps = np.concatenate([np.linalg.norm(self.points[b] - point, axis=1) for b in blocks])
        rows = np.argsort(gaps, kind="stable")[:count]
        return rows, gaps[rows].astype(np.float64)

    def cosines(self, point: Vectors, rows: Integers) -> Floats:
        return unit(self.points[rows] + self.origin) @ unit(point + self.origin)
