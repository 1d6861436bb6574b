"""What a threshold would flag, and the threshold that meets an aim.

Scores are NaN for a message that has none. Labels are 1 for rude, 0 for harmless, or NaN.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers

_MOST_DECIMALS = 15


def sweep(scores: Floats, labels: Floats, thresholds: ArrayLike) -> pd.DataFrame:
    """A row for each threshold. `flagged` counts every message; the rest, only labelled ones."""
    cuts = np.asarray(thresholds, dtype=float)
    rude = scores[(labels == 1) & ~np.isnan(scores)]
    caught = _at_or_above(rude, cuts)
    table = pd.DataFrame(
        {
            "threshold": cuts,
            "flagged": _at_or_above(scores, cuts),
            "caught": caught,
            "false_alarms": _at_or_above(scores[labels == 0], cuts),
            "missed": len(rude) - caught,
        }
    )
    return with_rates(table)


def with_rates(table: pd.DataFrame) -> pd.DataFrame:
    """Adds precision and recall to counts of `caught`, `false_alarms` and `missed`."""
    return table.assign(
        precision=table["caught"] / (table["caught"] + table["false_alarms"]),
        recall=table["caught"] / (table["caught"] + table["missed"]),
    )


def for_precision(scores: Floats, labels: Floats, precision: float) -> float | None:
    """The threshold that catches the most at this precision or better. None if none does."""
    # A cut at a rude message's score: any lower one would only add false alarms.
    table = sweep(scores, labels, np.unique(scores[(labels == 1) & ~np.isnan(scores)]))
    enough = table["threshold"][table["precision"] >= precision]
    return None if enough.empty else _roundest_cut(scores, enough.min())


def for_budget(scores: Floats, most: int) -> float | None:
    """The threshold that flags all it can, but no more than `most`. None if more tie at the top."""
    cuts = np.unique(scores[~np.isnan(scores)])
    within = cuts[_at_or_above(scores, cuts) <= most]
    return _roundest_cut(scores, within[0]) if len(within) else None


def _at_or_above(scores: Floats, cuts: Floats) -> Integers:
    ordered = np.sort(scores[~np.isnan(scores)])
    return len(ordered) - np.searchsorted(ordered, cuts)


def _roundest_cut(scores: Floats, lowest_flagged: float) -> float:
    """The shortest decimal that flags exactly the scores from `lowest_flagged` up."""
    highest_passed = scores[scores < lowest_flagged].max(initial=-1.0)
    for decimals in range(2, _MOST_DECIMALS):
        cut = math.floor(lowest_flagged * 10**decimals) / float(10**decimals)
        if highest_passed < cut <= lowest_flagged:
            return float(cut)
    return float(lowest_flagged)
