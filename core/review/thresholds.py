"""What a threshold would flag, and the threshold that meets an aim.

Scores are NaN for a message that has none. Labels are 1 for rude, 0 for harmless, or NaN.
"""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.subplots import make_subplots

from .. import plotting
from ..arrays import Floats, Integers
from ..statistics import wilson_interval

_MOST_DECIMALS = 15
_CURVE_THRESHOLDS = np.linspace(0, 1, 201).round(3)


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


def effect(scores: Floats, labels: Floats, threshold: float) -> str:
    """What a threshold does to these messages, with the counts and interval behind each rate."""
    at = sweep(scores, labels, [threshold]).iloc[0]
    caught, wrong, missed = (int(at[name]) for name in ("caught", "false_alarms", "missed"))
    parts = [f"flags **{at['flagged']:,.0f}** of {(~np.isnan(scores)).sum():,}"]
    if caught + wrong:
        parts.append(f"precision {_rate(caught, caught + wrong)}")
    if caught + missed:
        parts.append(f"recall {_rate(caught, caught + missed)}")
    return "; ".join(parts)


def _rate(hits: int, count: int) -> str:
    low, high = np.multiply(wilson_interval(hits / count, count), 100)
    digits = 1 if 0 < hits < count and not 0.01 <= hits / count <= 0.99 else 0
    return f"**{hits / count:.{digits}%}** ({hits:,} of {count:,}, likely {low:.0f}–{high:.0f}%)"


def threshold_curves(scores: Floats, labels: Floats, threshold: float) -> go.Figure:
    """Precision and recall above the number flagged, or without labels that number alone."""
    table = sweep(scores, labels, np.union1d(_CURVE_THRESHOLDS, [threshold]))
    rates = [name for name in ("precision", "recall") if table[name].notna().any()]
    heights = [0.62, 0.38] if rates else [1]
    figure = make_subplots(len(heights), shared_xaxes=True, row_heights=heights)
    for index, name in enumerate(rates):
        line = {"color": plotting.PALETTE[index], "dash": plotting.DASHES[index], "width": 3}
        figure.add_trace(_curve(table, name, ".0%", line=line), row=1, col=1)
    workload = _curve(
        table, "flagged", ",", line_color=plotting.GREY, fill="tozeroy", showlegend=False
    )
    figure.add_trace(workload, row=len(heights), col=1)
    figure.add_vline(threshold, line={"color": plotting.GREY, "dash": "dot", "width": 2})

    if rates:
        figure.update_yaxes(range=[0, 1.05], tickformat=".0%", row=1, col=1)
    figure.update_yaxes(title="Flagged", rangemode="tozero", row=len(heights), col=1)
    figure.update_xaxes(title={"text": "Threshold", "standoff": 6}, row=len(heights), col=1)
    figure.update_xaxes(range=[0, 1], fixedrange=True).update_yaxes(fixedrange=True)
    legend = {"orientation": "h", "y": 1, "yanchor": "bottom"}
    return plotting.finished(figure, 320).update_layout(hovermode="x unified", legend=legend)


def _curve(table: pd.DataFrame, name: str, format: str, **trace: object) -> go.Scatter:
    return go.Scatter(
        x=table["threshold"],
        y=table[name],
        name=name.capitalize(),
        mode="lines",
        hovertemplate=f"%{{y:{format}}}",
        **trace,
    )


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
