"""Which language takes a miss, for any number of negatives, without keeping every score.

A wrong candidate wins when it is drawn and nothing above it is. That chance depends only on how
many candidates of each language stand above it, so those two counts are all that is tallied.
"""

import numpy as np

from ..arrays import Floats
from ..geometry import TIE
from ..statistics import none_drawn

_EXACT_RANKS = 32
_BIN_GROWTH = 1.08  # lower ranks share bins, so the tally stays small for any pool


class WinnerTally:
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
