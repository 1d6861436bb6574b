"""Cosines between sentences, and what they amount to beside those of unrelated sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Booleans, Floats, Vectors
from ..geometry import TIE, centred, unit

BAND = (0.05, 0.5, 0.95)


@dataclass(frozen=True)
class Baseline:
    """The cosines of unrelated pairs, as [view, pair], sorted within each view."""

    unrelated: Floats

    def band(self) -> Floats:
        """[low, median or high; view]: nine in ten unrelated pairs lie between low and high."""
        return np.asarray(np.quantile(self.unrelated, BAND, axis=1))

    def standing(self, cosines: Floats) -> Floats:
        """The share of unrelated pairs below each of [view, ...] cosines. Ties count half."""
        places = [
            np.searchsorted(unrelated, values - TIE) + np.searchsorted(unrelated, values + TIE)
            for unrelated, values in zip(self.unrelated, cosines, strict=True)
        ]
        return np.asarray(np.array(places) / (2 * self.unrelated.shape[1]))


@dataclass(frozen=True)
class Reference:
    mean: Floats
    """[view, dimension]: what all sentences have in common."""
    raw: Baseline
    centred: Baseline


def cosines(vectors: Vectors, mean: Floats | None = None) -> Floats:
    """[text, view, dimension] to [view, text, text], after taking off `mean` if there is one."""
    directions = unit(vectors if mean is None else centred(vectors, mean)).transpose(1, 0, 2)
    return np.asarray(np.clip(directions @ directions.transpose(0, 2, 1), -1, 1))


def fit_reference(vectors: Vectors, languages: Sequence[str], topics: Sequence[str]) -> Reference:
    """Unrelated pairs differ in topic. Half share a language, which alone raises a cosine."""
    first, second = np.nonzero(np.triu(~_same(topics)))
    same_language = _same(languages)[first, second]
    within = np.flatnonzero(same_language)
    across = np.random.default_rng(0).permutation(np.flatnonzero(~same_language))[: len(within)]
    chosen = np.concatenate([within, across])
    mean = vectors.mean(axis=0, dtype=np.float64)
    raw, less_mean = (
        Baseline(np.sort(cosines(vectors, centre)[:, first[chosen], second[chosen]], axis=1))
        for centre in (None, mean)
    )
    return Reference(mean, raw, less_mean)


@dataclass(frozen=True)
class Alignment:
    cosines: Floats
    """[token of the first text, token of the second]."""
    mutual: Booleans
    """Where each of two tokens is the other's best match."""


def align_tokens(first: Vectors, second: Vectors) -> Alignment:
    """The mean of both texts' tokens is removed first, or every token would match every other."""
    both = unit(centred(np.concatenate([first, second])))
    matrix = both[: len(first)] @ both[len(first) :].T
    best = (matrix == matrix.max(axis=0)) & (matrix == matrix.max(axis=1, keepdims=True))
    return Alignment(matrix, best)


def _same(labels: Sequence[str]) -> Booleans:
    column = np.asarray(labels)[:, None]
    return np.asarray(column == column.T)
