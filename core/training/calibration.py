"""From held-out logits to honest probabilities and a threshold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ..arrays import Floats, Integers

_BANDS = 10
_EVERYDAY_ALARMS = 0.015  # 1% of false alarms, and the half percent of Tatoeba that really is rude


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: the probability is the sigmoid of slope × logit + offset."""

    slope: float
    offset: float

    @classmethod
    def fit(cls, logits: Floats, labels: Integers) -> "Calibration":
        # Platt's softened targets keep a few perfectly separated rows from giving certainty.
        rude, harmless = labels.sum(), (1 - labels).sum()
        targets = np.where(labels == 1, (rude + 1) / (rude + 2), 1 / (harmless + 2))
        fitted = LogisticRegression(C=1e4).fit(
            np.tile(logits, 2)[:, None],
            np.repeat([1, 0], len(logits)),
            sample_weight=np.concatenate([targets, 1 - targets]),
        )
        slope, offset = float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
        # A few unlucky held-out rows must not turn the model's ranking upside down.
        return cls(slope, offset) if slope > 0 else cls(1.0, 0.0)

    def scores(self, logits: Floats) -> Floats:
        return np.asarray(expit(self.slope * logits + self.offset))


def best_threshold(scores: Floats, labels: Integers, everyday: Floats | None = None) -> float:
    """The threshold with the fewest mistakes, in steps of 0.01; of equals, the nearest to 0.5.

    Thresholds that flag too much everyday text come last. `everyday` is each row's weight in it.
    """
    candidates = np.array(sorted(range(1, 100), key=lambda percent: abs(percent - 50))) / 100
    flagged = scores >= candidates[:, None]
    wrong, alarms = flagged != (labels == 1), np.zeros(len(candidates))
    if everyday is not None and everyday.any():
        wrong, alarms = wrong[:, everyday == 0], np.average(flagged, axis=1, weights=everyday)
    mistakes = wrong.sum(axis=1)
    return float(candidates[np.lexsort((mistakes, np.maximum(alarms, _EVERYDAY_ALARMS)))[0]])


def everyday_weights(rows: pd.DataFrame) -> Floats:
    """Languages weigh alike, or English, the commonest and least flagged, would hide the rest."""
    in_language = rows.groupby("language", dropna=False)["everyday"].transform("sum")
    return np.asarray(rows["everyday"] / in_language.clip(lower=1), dtype=float)


def score_bands(scores: Floats, labels: Integers) -> list[dict[str, float]]:
    """How many messages scored in each tenth of the scale, and how many of them were rude."""
    band = np.minimum((scores * _BANDS).astype(int), _BANDS - 1)
    return [
        {
            "low": number / _BANDS,
            "high": (number + 1) / _BANDS,
            "messages": int((band == number).sum()),
            "rude": int(labels[band == number].sum()),
        }
        for number in range(_BANDS)
    ]
