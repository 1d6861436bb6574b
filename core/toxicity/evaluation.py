"""How well scores match labels: overall, by language and by kind, with 95% intervals."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ..arrays import Booleans, Floats
from ..statistics import Z_95, wilson_interval

EVERY = "all"
_UNMEASURED = (np.nan, np.nan, np.nan)


def evaluate(rows: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """`rows` has `source`, `label`, `toxicity`, and perhaps `language` and `kind`."""
    table = []
    for source, messages in rows.groupby("source", sort=False):
        whole = {"source": source, "language": EVERY, "kind": EVERY}
        table.append(whole | _figures(messages, threshold))
        for column in ("language", "kind"):
            if column in messages and messages[column].nunique() > 1:
                for value, part in messages.groupby(column):
                    table.append(whole | {column: value} | _figures(part, threshold))
    return pd.DataFrame(table).assign(threshold=threshold)


def mistakes(rows: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """The wrongly judged rows, the most confidently wrong first."""
    wrong = rows[(rows["toxicity"] >= threshold) != (rows["label"] == 1)]
    return wrong.iloc[np.argsort(-(wrong["toxicity"] - wrong["label"]).abs().to_numpy())]


def auc_with_interval(rude: Floats, harmless: Floats) -> tuple[float, float, float]:
    """The chance that a rude message outscores a harmless one, with DeLong's interval."""
    if not len(rude) or not len(harmless):
        return _UNMEASURED
    ranks = rankdata(np.concatenate([rude, harmless]))
    beats = (ranks[: len(rude)] - rankdata(rude)) / len(harmless)
    beaten = (ranks[len(rude) :] - rankdata(harmless)) / len(rude)
    auc = float(beats.mean())
    if min(len(rude), len(harmless)) < 2 or not (beats.var() or beaten.var()):
        # With no spread to go by, it is a plain rate over the smaller class.
        return auc, *wilson_interval(auc, min(len(rude), len(harmless)))
    margin = Z_95 * np.sqrt(beats.var(ddof=1) / len(rude) + beaten.var(ddof=1) / len(harmless))
    return auc, max(0.0, auc - margin), min(1.0, auc + margin)


def _figures(rows: pd.DataFrame, threshold: float) -> dict[str, float]:
    scores, rude = rows["toxicity"].to_numpy(), rows["label"].to_numpy() == 1
    flagged = scores >= threshold
    measures = {
        "auc": auc_with_interval(scores[rude], scores[~rude]),
        "accuracy": _rate(flagged == rude),
        "recall": _rate(flagged[rude]),
        "false_alarms": _rate(flagged[~rude]),
        "precision": _rate(rude[flagged]),
    }
    figures = {"messages": len(rows), "rude": rude.sum()}
    for name, values in measures.items():
        figures |= zip((name, f"{name}_low", f"{name}_high"), values, strict=True)
    return figures


def _rate(outcomes: Booleans) -> tuple[float, float, float]:
    if not len(outcomes):
        return _UNMEASURED
    rate = float(outcomes.mean())
    return rate, *wilson_interval(rate, len(outcomes))
