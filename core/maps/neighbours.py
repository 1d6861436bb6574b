"""The full vectors that a map stands for, and how well it keeps their neighbours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Booleans, Floats, Integers, Vectors, centred, row_blocks, unit

FEWEST_FOR_MEAN = 3
"""With fewer sentences, a language's mean would be their meaning."""
NEIGHBOURS = 5
MOST_QUERIES = 3000
"""A larger map is judged by this many random points, each against all the others."""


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


@dataclass(frozen=True)
class Agreement:
    """How often a point's nearest neighbours share its label."""

    observed: float
    """On the map."""
    in_vectors: float
    chance: float


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    queries: Integers
    on_map: Integers
    in_vectors: Integers
    """[query, neighbour]. Both have no columns if all the vectors are equal."""
    trustworthiness: float
    """Venna and Kaski's: 1 if the map invents no neighbours, and about 0.5 if it is random."""

    @classmethod
    def of(cls, points: Vectors, coordinates: Floats, seed: int = 0) -> "Neighbourhoods":
        size = len(points)
        queries = _queries(size, seed)
        if not np.ptp(points, axis=0).any():
            nobody = np.empty((len(queries), 0), np.int64)
            return cls(queries, nobody, nobody, np.nan)
        count = _neighbour_count(size)
        on_map, in_vectors, intrusion = [], [], 0
        for flat, full in zip(_gaps(coordinates, queries), _gaps(points, queries), strict=True):
            on_map.append(_least(flat, count))
            in_vectors.append(_least(full, count))
            for gap in np.take_along_axis(full, on_map[-1], axis=1).T:
                rank = 1 + (full < gap[:, None]).sum(axis=1)
                intrusion += np.maximum(rank - count, 0).sum()
        worst = len(queries) * count * (2 * size - 3 * count - 1) / 2
        trust = float(1 - intrusion / worst) if worst else np.nan
        return cls(queries, np.concatenate(on_map), np.concatenate(in_vectors), trust)

    def agreement(self, labels: ArrayLike, among: Booleans | None = None) -> Agreement:
        """`among` picks the points whose neighbours are counted, all of them by default."""
        _, ids, sizes = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
        among = np.ones(len(ids), bool) if among is None else among
        chance = float((sizes[ids[among]] - 1).mean() / (len(ids) - 1))
        asked = among[self.queries]
        if not self.on_map[asked].size:
            return Agreement(chance, chance, chance)
        own = ids[self.queries[asked], None]
        return Agreement(
            float((ids[self.on_map[asked]] == own).mean()),
            float((ids[self.in_vectors[asked]] == own).mean()),
            chance,
        )


def _neighbour_count(size: int) -> int:
    """Trustworthiness is defined only while the neighbours are under half of the points."""
    return max(1, min(NEIGHBOURS, (size - 1) // 2))


def agreement_in_vectors(points: Vectors, labels: ArrayLike, seed: int = 0) -> Agreement:
    """Without a map, so `observed` is the full vectors' figure too."""
    queries = _queries(len(points), seed)
    count = _neighbour_count(len(points)) if np.ptp(points, axis=0).any() else 0
    nearest = np.concatenate([_least(gaps, count) for gaps in _gaps(points, queries)])
    return Neighbourhoods(queries, nearest, nearest, np.nan).agreement(labels)


def _queries(size: int, seed: int) -> Integers:
    return np.sort(np.random.default_rng(seed).permutation(size)[:MOST_QUERIES])


def _gaps(points: Vectors | Floats, queries: Integers) -> Iterator[Floats]:
    """Blocks of [query, point] that rank as distances do. A point is infinitely far from itself."""
    squares = np.einsum("ij,ij->i", points, points)
    for block in row_blocks(len(queries), len(points)):
        rows = queries[block]
        gaps = squares - 2 * points[rows] @ points.T
        gaps[np.arange(len(rows)), rows] = np.inf
        yield gaps


def _least(gaps: Floats, count: int) -> Integers:
    # A copy, or the few columns would keep the whole block alive.
    return np.argpartition(gaps, count, axis=1)[:, :count].copy()
