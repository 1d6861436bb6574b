"""What a ranking says about finding translations among N random wrong candidates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import digamma

from ..arrays import Floats, Integers
from ..statistics import marked_drawn, none_drawn, wilson_interval
from .ranking import Ranking, Rivals


@dataclass(frozen=True)
class RetrievalScore:
    negatives: int
    accuracy: float
    chance: float
    accuracy_low: float
    accuracy_high: float
    mrr: float
    """Over the whole pool, whatever the number of negatives."""
    misses_in_source: float
    misses_in_target: float
    """Shares of the misses, by the language of the sentence that won. NaN without misses."""


def score(ranking: Ranking, negatives: int | None, mixed: bool = False) -> RetrievalScore:
    """`negatives` come from each language in play. None, or too many, means the whole pool."""
    pools, queries = ranking.pools(mixed), len(ranking.right_score)
    negatives = min(negatives or queries, queries - 1)
    accuracy = float(np.clip(success_chances(pools, negatives).mean(), 0, 1))
    drawn = np.sum([np.minimum(pool.count, negatives) for pool in pools], axis=0)
    if mixed and ranking.winners:
        in_source = ranking.winners.source_share(negatives)
    else:
        in_source = 0.0 if accuracy < 1 else np.nan
    return RetrievalScore(
        negatives,
        accuracy,
        float(np.mean(1 / (1 + drawn))),
        *wilson_interval(accuracy, queries),
        _mean_reciprocal_rank(pools),
        in_source,
        1 - in_source,
    )


def success_chances(pools: Sequence[Rivals], negatives: int) -> Floats:
    """For each query, the exact chance that its translation wins. A tie is settled by lot."""
    draws = [np.minimum(pool.count, negatives) for pool in pools]
    chances: Floats = np.prod(
        [none_drawn(pool.better, pool.count, n) for pool, n in zip(pools, draws, strict=True)], 0
    )
    contested = (chances > 0) & np.any([pool.tied > 0 for pool in pools], axis=0)
    if contested.any():
        # Once no better rival is drawn, the draw comes from the tied and the worse ones.
        odds = np.array(
            [(p.tied, p.count - p.better, n) for p, n in zip(pools, draws, strict=True)]
        )
        cases, case_of = np.unique(odds.transpose(2, 0, 1)[contested], axis=0, return_inverse=True)
        chances[contested] *= np.array([_wins_the_lot(case) for case in cases])[case_of]
    return chances


def misses(
    ranking: Ranking, sources: Sequence[str], targets: Sequence[str], mixed: bool = False
) -> pd.DataFrame:
    """Queries whose translation is beaten or tied in the whole pool, the worst ranked first."""
    pools = ranking.pools(mixed)
    side = np.argmax([pool.best_score for pool in pools], axis=0)
    winner = np.choose(side, [pool.best for pool in pools])
    better, tied = _better_and_tied(pools)
    table = pd.DataFrame(
        {
            "query": sources,
            "translation": targets,
            "winner": np.array([targets, sources], dtype=object)[side, winner],
            "winner_side": np.array(["target", "source"])[side],
            "translation_score": ranking.right_score,
            "winner_score": np.max([pool.best_score for pool in pools], axis=0),
            "rank": 1 + better + tied / 2,
        }
    )
    return table[table["rank"] > 1].sort_values("rank", ascending=False, kind="stable")


def _wins_the_lot(pools: Integers) -> float:
    """Each row is one pool's tied rivals, its size, and the number drawn from it."""
    fewest, chances = 0, np.ones(1)
    for tied, size, draws in pools:
        least, more = marked_drawn(tied, size, draws)
        fewest, chances = fewest + least, np.convolve(chances, more)
    return float(chances @ (1 / (1 + fewest + np.arange(len(chances)))))


def _better_and_tied(pools: Sequence[Rivals]) -> tuple[Integers, Integers]:
    better, tied = np.sum([(pool.better, pool.tied) for pool in pools], axis=0)
    return better, tied


def _mean_reciprocal_rank(pools: Sequence[Rivals]) -> float:
    better, tied = _better_and_tied(pools)
    # The mean of 1/rank over the ranks that a tie spans: a difference of harmonic numbers.
    return float(np.mean((digamma(better + tied + 2) - digamma(better + 1)) / (tied + 1)))
