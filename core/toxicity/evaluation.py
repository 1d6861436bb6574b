"""How well scores match labels: overall, by language and by kind, with 95% intervals."""

import numpy as np
import pandas as pd

from ..arrays import Booleans, Floats
from ..statistics import Z_95, wilson_interval
from ..tables import making_way
from .behaviour import ABUSE_OF
from .kinds import ABUSE, KINDS, kinds_in

EVERY = "all"
_UNMEASURED = (np.nan, np.nan, np.nan)


def evaluate(
    rows: pd.DataFrame, threshold: float, kinds: pd.DataFrame | None = None
) -> pd.DataFrame:
    """`rows` has `source`, `label`, `toxicity`, and perhaps `language`, `kind` and rated kinds.

    `kinds` has the detector's score for each kind, with the index of `rows`.
    """
    scored = kinds_in(pd.DataFrame(index=rows.index) if kinds is None else kinds)
    rows = rows.assign(top_kind=_top_kind_is_right(rows, scored))
    table = []
    for source, messages in rows.groupby("source", sort=False):
        whole = {"source": source, "language": EVERY, "kind": EVERY}
        table.append(whole | _figures(messages, threshold))
        for column in ("language", "kind"):
            if column in messages and messages[column].nunique() > 1:
                for value, part in messages.groupby(column):
                    table.append(whole | {column: value} | _figures(part, threshold))
        for kind in scored.columns.intersection(list(messages.columns)):
            if len(rated := messages[kind].dropna()):
                table.append(whole | _kind_figures(kind, rated >= 0.5, scored[kind][rated.index]))
    return pd.DataFrame(table)


def mistakes(rows: pd.DataFrame, threshold: float, others: pd.DataFrame) -> pd.DataFrame:
    """The wrongly judged rows with their files' `others` columns, the surest mistakes first."""
    wrong = rows[(rows["toxicity"] >= threshold) != (rows["label"] == 1)]
    wrong = wrong.drop(columns=list(KINDS), errors="ignore")  # `others` has them as they were typed
    wrong = wrong.join(others.rename(columns=making_way(others.columns, wrong.columns)))
    return wrong.iloc[np.argsort(-(wrong["toxicity"] - wrong["label"]).abs().to_numpy())]


def auc_with_interval(rude: Floats, harmless: Floats) -> tuple[float, float, float]:
    """The chance that a rude message outscores a harmless one, with DeLong's interval."""
    from scipy.stats import rankdata  # slow to import, and every page would wait for it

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


def with_interval(name: str, outcomes: Booleans) -> dict[str, float]:
    """A rate and its bounds, as columns."""
    if not len(outcomes):
        return _columns(name, _UNMEASURED)
    rate = float(outcomes.mean())
    return _columns(name, (rate, *wilson_interval(rate, len(outcomes))))


def _figures(rows: pd.DataFrame, threshold: float) -> dict[str, object]:
    scores, rude = rows["toxicity"].to_numpy(), rows["label"].to_numpy() == 1
    flagged = scores >= threshold
    return {
        "messages": len(rows),
        "rude": rude.sum(),
        **_columns("auc", auc_with_interval(scores[rude], scores[~rude])),
        **with_interval("accuracy", flagged == rude),
        **with_interval("recall", flagged[rude]),
        **with_interval("false_alarms", flagged[~rude]),
        **with_interval("precision", rude[flagged]),
        "threshold": threshold,
        **with_interval("top_kind", rows["top_kind"].dropna().to_numpy(bool)),
        "score": "toxicity",
    }


def _kind_figures(
    kind: str, present: "pd.Series[bool]", scores: "pd.Series[float]"
) -> dict[str, object]:
    """A kind has no threshold, so it gets an AUC and no rates."""
    having, lacking = (np.asarray(scores[rows], np.float64) for rows in (present, ~present))
    auc = auc_with_interval(having, lacking)
    counts = {"messages": len(present), "rude": present.sum()}
    return {"kind": kind, "score": kind, **counts, **_columns("auc", auc)}


def _top_kind_is_right(rows: pd.DataFrame, scored: pd.DataFrame) -> "pd.Series[float]":
    """NaN for a row whose `kind` is no kind of abuse, and for a detector without all of them."""
    if "kind" not in rows or not set(ABUSE) <= set(scored):
        return pd.Series(np.nan, rows.index)
    expected = rows["kind"].map(ABUSE_OF | {kind: kind for kind in ABUSE})
    return (scored[list(ABUSE)].idxmax(axis=1) == expected).astype(float).where(expected.notna())


def _columns(name: str, figure: tuple[float, float, float]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), figure, strict=True))
