"""Where each translation ranks among the wrong candidates. One ranking answers for every N."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ..arrays import Floats, Integers, Vectors
from ..geometry import TIE, row_blocks
from .arithmetic import HOST, Matrix, OnHost
from .corrections import corrected, crowding, hubness
from .winners import WinnerTally

_CROWDED = 1e-4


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
        return self.rivals[: 1 + mixed]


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
    queries, translations = corrected(sources, targets, corrections, precision)
    gap = 1 - np.median(np.einsum("ij,ij->i", queries, translations))
    rounded = bool(queries.dtype == np.float32 and gap < _CROWDED)
    asking, count = on.put(queries), len(queries)
    pools = [on.put(translations), asking][: 1 + mixed]
    pool_hubness = [hubness(pool, asking, on) for pool in pools] if "csls" in corrections else []

    right = np.empty(count)
    rivals: list[list[Rivals]] = [[] for _ in pools]
    winners = WinnerTally(count - 1) if mixed else None
    ties = np.random.default_rng(0)
    for block in row_blocks(count, count, on.roominess):
        scores = [asking[block] @ pool.T for pool in pools]
        if pool_hubness:
            own = crowding(scores[0], count, on)[:, None]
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
