"""From held-out logits to honest probabilities and a threshold."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ...arrays import Floats, Integers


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


def best_threshold(scores: Floats, labels: Integers) -> float:
    """The threshold with the fewest mistakes, in steps of 0.05; of equals, the nearest to 0.5."""
    candidates = np.array(sorted(range(5, 100, 5), key=lambda percent: abs(percent - 50))) / 100
    mistakes = ((scores >= candidates[:, None]) != (labels == 1)).sum(axis=1)
    return float(candidates[mistakes.argmin()])
