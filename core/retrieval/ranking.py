"""Where each translation ranks among the wrong candidates. One ranking answers for every N."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..arrays import TIE, Floats, Integers, Vectors, centred, row_blocks, unit
from ..statistics import none_drawn

Matrix = Any
"""An array or a tensor. The two agree on products, comparisons, indexing, `sum` and `argmax`."""
_EXACT_RANKS = 32
_BIN_GROWTH = 1.08  # lower ranks share bins, so the tally stays small for any pool
_CROWDED = 1e-4
CORRECTIONS = ("centre", "whiten", "csls")
"""Ways to make cosines reflect meaning, fitted on the sentences without their pairing."""
_SHRINKAGE = 0.5  # of the mean eigenvalue
_CSLS_NEIGHBOURS = 10


class OnHost:
    """Works out score matrices with NumPy."""

    roominess = 1
    """How many times the usual size a block of scores may be."""

    def put(self, values: NDArray[Any]) -> Matrix:
        return values

    def get(self, values: Matrix) -> NDArray[Any]:
        return np.asarray(values)

    def highest(self, scores: Matrix) -> Floats:
        return self.get(scores.max(axis=1))

    def mean_of_highest(self, scores: Matrix, count: int) -> Matrix:
        return np.partition(scores, -count, axis=1)[:, -count:].mean(axis=1)


class OnDevice(OnHost):
    """Works them out with torch, on a GPU."""

    roominess = 10

    def __init__(self, device: str) -> None:
        self._device = device

    def put(self, values: NDArray[Any]) -> Matrix:
        import torch

        return torch.as_tensor(values, device=self._device)

    def get(self, values: Matrix) -> NDArray[Any]:
        return np.asarray(values.cpu())

    def highest(self, scores: Matrix) -> Floats:
        return self.get(scores.amax(dim=1))

    def mean_of_highest(self, scores: Matrix, count: int) -> Matrix:
        return scores.topk(count, dim=1).values.mean(dim=1)


HOST = OnHost()


class WinnerTally:
    """Which language takes a miss, for any number of negatives, without keeping every score.

    A wrong candidate wins when it is drawn and nothing above it is. That chance depends only on how
    many candidates of each language stand above it, so those two counts are all that is tallied.
    """

    def __init__(self, pool: int) -> None:
        self._pool = pool
        ranks = np.arange(pool + 1)
        growth = np.log(np.maximum(ranks, _EXACT_RANKS) / _EXACT_RANKS) / np.log(_BIN_GROWTH)
        self._bin_of = np.minimum(ranks, _EXACT_RANKS) + growth.astype(int)
        bins = self._bin_of[-1] + 1
        # [candidate's language, candidates above it in that language, and in the other]
        self._counts = np.zeros((2, bins, bins), np.int32)

    def add(
        self, target_margins: Floats, source_margins: Floats, ties: np.random.Generator
    ) -> None:
        """Each row holds one query's wrong candidates' scores, less its translation's."""
        bins = self._counts.shape[1]
        for margins in zip(target_margins, source_margins, strict=True):
            place = ties.random()
            above = [_above_translation(side, place, ties) for side in margins]
            for counts, own, other in zip(self._counts, above, above[::-1], strict=True):
                if len(own):
                    other_above = np.searchsorted(other, own)
                    cells = self._bin_of[: len(own)] * bins + self._bin_of[other_above]
                    tallied = np.bincount(cells)
                    counts.reshape(-1)[: len(tallied)] += tallied

    def source_share(self, negatives: int) -> float:
        """The expected share of misses won by a sentence in the query's own language."""
        clear = none_drawn(np.arange(self._pool + 2), self._pool, min(negatives, self._pool))
        first, absent = self._per_bin(clear[:-1] - clear[1:]), self._per_bin(clear[:-1])
        target, source = first @ self._counts @ absent
        return float(source / (source + target)) if source + target else np.nan

    def _per_bin(self, by_rank: Floats) -> Floats:
        return np.bincount(self._bin_of, by_rank) / np.bincount(self._bin_of)


def _above_translation(margins: Floats, place: float, ties: np.random.Generator) -> Floats:
    """Negated margins, best first. Ties fall in random order, with the translation at `place`."""
    contenders = margins[margins >= -TIE]
    tied = contenders <= TIE
    contenders[tied] = (ties.random(tied.sum()) - place) * TIE
    return np.sort(-contenders[contenders > 0])


@dataclass(frozen=True)
class Rivals:
    """For each query, its wrong candidates in one language."""

    count: Integers
    better: Integers
    tied: Integers
    best: Integers
    """The row of the one that scores highest."""
    best_score: Floats

    @classmethod
    def of(cls, scores: Matrix, right: Floats, on: OnHost) -> "Rivals":
        """Candidates that are not wrong have a score of minus infinity."""
        bar = on.put(right[:, None])
        better = on.get((scores > bar + TIE).sum(axis=1))
        tied = on.get((scores >= bar - TIE).sum(axis=1)) - better
        count = on.get((scores > -np.inf).sum(axis=1))
        return cls(count, better, tied, on.get(scores.argmax(axis=1)), on.highest(scores))

    @classmethod
    def joined(cls, blocks: Sequence["Rivals"]) -> "Rivals":
        return cls(*map(np.concatenate, zip(*(vars(b).values() for b in blocks), strict=True)))


@dataclass(frozen=True)
class Ranking:
    right_score: Floats
    rivals: tuple[Rivals, ...]
    """Those in the target language, then those in the query's own if they were ranked."""
    winners: WinnerTally | None
    needs_float64: bool
    """Whether the cosines crowd so close to 1 that their float32 rounding decided some ranks."""

    def pools(self, mixed: bool) -> tuple[Rivals, ...]:
        return self.rivals if mixed else self.rivals[:1]


class RightAnswers:
    """Texts that never count against a query: its own, and any translation that it has."""

    def __init__(self, sources: Sequence[str], targets: Sequence[str]) -> None:
        ids, distinct = pd.factorize(pd.Series([*targets, *sources]).str.strip())
        sides, size = ids.reshape(2, -1), len(distinct)
        self._queries = sides[1]
        self._right = _marked(np.tile(self._queries, 2), ids, (size, size))
        self._holders = [_marked(side, np.arange(len(side)), (size, len(side))) for side in sides]

    def among_candidates(self, queries: slice, side: int) -> tuple[Integers, Integers]:
        """Their rows among these queries, and their columns among targets (0) or sources (1)."""
        rows, columns = (self._right[self._queries[queries]] @ self._holders[side]).nonzero()
        return rows.astype(np.int64), columns.astype(np.int64)


def rank(
    sources: Vectors,
    targets: Vectors,
    answers: RightAnswers,
    *,
    corrections: Collection[str] = (),
    mixed: bool = False,
    precision: str = "float64",
    on: OnHost = HOST,
) -> Ranking:
    """Row i of `targets` translates row i of `sources`. `mixed` ranks the sources as rivals too."""
    queries, translations = _corrected(sources, targets, corrections, precision)
    gap = 1 - np.median(np.einsum("ij,ij->i", queries, translations))
    rounded = bool(queries.dtype == np.float32 and gap < _CROWDED)
    asking, count = on.put(queries), len(queries)
    pools = [on.put(translations), asking] if mixed else [on.put(translations)]
    pool_hubness = [_hubness(pool, asking, on) for pool in pools] if "csls" in corrections else []

    right = np.empty(count)
    rivals: list[list[Rivals]] = [[] for _ in pools]
    winners = WinnerTally(count - 1) if mixed else None
    ties = np.random.default_rng(0)
    for block in row_blocks(count, count, on.roominess):
        scores = [asking[block] @ pool.T for pool in pools]
        if pool_hubness:
            own = _crowding(scores[0], count, on)[:, None]
            scores = [
                2 * side - hubs - own for side, hubs in zip(scores, pool_hubness, strict=True)
            ]
        right[block] = on.get(scores[0][:, block].diagonal())
        for side, wrong in enumerate(scores):
            wrong[tuple(map(on.put, answers.among_candidates(block, side)))] = -np.inf
            rivals[side].append(Rivals.of(wrong, right[block], on))
        if winners:
            target, source = (on.get(side) - right[block, None] for side in scores)
            winners.add(target, source, ties)
    return Ranking(right, tuple(map(Rivals.joined, rivals)), winners, rounded)


def _marked(rows: Integers, columns: Integers, shape: tuple[int, int]) -> "csr_array[np.bool_]":
    return csr_array((np.ones(len(rows), np.bool_), (rows, columns)), shape=shape)


def _corrected(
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


def _hubness(candidates: Matrix, queries: Matrix, on: OnHost = HOST) -> Matrix:
    """For each candidate, its `_crowding` by the queries, other than itself."""
    means = on.put(np.empty(len(candidates)))
    for block in row_blocks(len(candidates), len(queries), on.roominess):
        cosines = candidates[block] @ queries.T
        if candidates is queries:
            diagonal = on.put(np.arange(len(cosines)))
            cosines[diagonal, diagonal + block.start] = -np.inf
        means[block] = _crowding(cosines, len(queries) - (candidates is queries), on)
    return means


def _crowding(cosines: Matrix, neighbours: int, on: OnHost = HOST) -> Matrix:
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
