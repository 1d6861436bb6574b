"""Where each translation ranks among the wrong candidates. One ranking answers for every N."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ..arrays import Booleans, Floats, Integers, Vectors
from .corrections import corrected, crowding, hubness
from .geometry import TIE, row_blocks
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
    def of(cls, scores: Floats, right: Floats) -> "Rivals":
        """Candidates that are not wrong have a score of minus infinity."""
        better = (scores > right[:, None] + TIE).sum(axis=1)
        tied = (scores >= right[:, None] - TIE).sum(axis=1) - better
        count = (scores > -np.inf).sum(axis=1)
        return cls(count, better, tied, scores.argmax(axis=1), scores.max(axis=1))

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
        self._sides = ids.reshape(2, -1)
        cells = np.tile(self._sides[1], 2), ids
        self._right = csr_array((np.ones(len(ids), bool), cells), shape=(len(distinct),) * 2)

    def among_candidates(self, queries: slice) -> Booleans:
        """[target or source language, query, candidate]."""
        right = self._right[self._sides[1][queries]].toarray()
        return np.stack([right[:, side] for side in self._sides])


def rank(
    sources: Vectors,
    targets: Vectors,
    answers: RightAnswers,
    *,
    corrections: Collection[str] = (),
    mixed: bool = False,
    precision: str = "float64",
) -> Ranking:
    """Row i of `targets` translates row i of `sources`. `mixed` ranks the sources as rivals too."""
    queries, translations = corrected(sources, targets, corrections, precision)
    pools = [translations, queries][: 1 + mixed]
    pool_hubness = [hubness(pool, queries) for pool in pools] if "csls" in corrections else []

    right = np.empty(len(queries))
    rivals: list[list[Rivals]] = [[] for _ in pools]
    winners = WinnerTally(len(queries) - 1) if mixed else None
    ties = np.random.default_rng(0)
    for block in row_blocks(len(queries), len(queries)):
        scores = [queries[block] @ pool.T for pool in pools]
        if pool_hubness:
            own = crowding(scores[0], len(queries))[:, None]
            scores = [
                2 * side - hubs - own for side, hubs in zip(scores, pool_hubness, strict=True)
            ]
        right[block] = scores[0][:, block].diagonal()
        for found, wrong, excused in zip(
            rivals, scores, answers.among_candidates(block), strict=False
        ):
            wrong[excused] = -np.inf
            found.append(Rivals.of(wrong, right[block]))
        if winners:
            winners.add(scores[0] - right[block, None], scores[1] - right[block, None], ties)
    gap = 1 - np.median(np.einsum("ij,ij->i", queries, translations))
    rounded = bool(queries.dtype == np.float32 and gap < _CROWDED)
    return Ranking(right, tuple(map(Rivals.joined, rivals)), winners, rounded)
