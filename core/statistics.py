"""Odds, intervals and the chances of a random draw, without the wait for importing scipy."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Integers

Z_95 = 1.959964


def expit(logits: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))


def logit(shares: ArrayLike) -> Floats:
    """Finite even for 0 and 1."""
    shares = np.clip(shares, 1e-6, 1 - 1e-6)
    return np.asarray(np.log(shares / (1 - shares)))


def none_drawn(marked: Integers, pool: Integers | int, draws: Integers | int) -> Floats:
    """The chance that `draws` of `pool` candidates miss all the `marked` ones."""
    return np.exp(_log_choose(pool - marked, draws) - _log_choose(pool, draws))


def marked_drawn(marked: int, pool: int, draws: int) -> tuple[int, Floats]:
    """The fewest marked candidates a draw can hold, and the chance of each count from there."""
    counts = np.arange(max(0, draws - (pool - marked)), min(marked, draws) + 1)
    ways = _log_choose(marked, counts) + _log_choose(pool - marked, draws - counts)
    return int(counts[0]), np.exp(ways - _log_choose(pool, draws))


def wilson_interval(rate: float, count: int) -> tuple[float, float]:
    """The 95% interval of a rate measured on `count` cases."""
    spread = Z_95**2 / count
    margin = np.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
    low, high = (rate + spread / 2 + np.array([-margin, margin])) / (1 + spread)
    return float(np.clip(low, 0, rate)), float(np.clip(high, rate, 1))


def _log_choose(n: Integers | int, k: Integers | int) -> Floats:
    from scipy.special import gammaln  # too slow to import for every command

    # Where k > n the last term is infinite, which gives the right answer: no way at all.
    return np.asarray(
        gammaln(np.maximum(n, 0) + 1) - gammaln(k + 1) - gammaln(np.maximum(n - k + 1, 0))
    )
