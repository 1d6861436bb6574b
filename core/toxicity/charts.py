"""Scores beside the threshold."""

from collections.abc import Sequence

import plotly.graph_objects as go

from .. import plotting
from ..arrays import Floats
from .meaning import score_text, threshold_text

_HARMLESS, _RUDE = "#10B981", "#EF4444"


def score_scale(score: float, threshold: float) -> go.Figure:
    figure = go.Figure()
    for name, start, end, colour, x, side in (
        ("Not flagged", 0, threshold, _HARMLESS, 0, "left"),
        ("Flagged", threshold, 1, _RUDE, 1, "right"),
    ):
        figure.add_vrect(start, end, fillcolor=colour, opacity=0.16, line_width=0, layer="below")
        if start < end:
            figure.add_annotation(text=name, x=x, xanchor=side, y=1, yref="paper", yanchor="bottom")
    figure.add_scatter(
        x=[score],
        y=[0],
        mode="markers",
        marker={
            "size": 22,
            "symbol": "diamond",
            "color": _RUDE if score >= threshold else _HARMLESS,
        },
        cliponaxis=False,
        hovertemplate=f"{score_text(score, threshold)}<extra></extra>",
    )
    figure.update_xaxes(
        range=[-0.02, 1.02],
        tickvals=[0, threshold, 1],
        ticktext=["0", threshold_text(threshold), "1"],
        fixedrange=True,
    )
    figure.update_yaxes(visible=False, fixedrange=True).update_annotations(showarrow=False)
    return plotting.finished(figure, 116).update_layout(margin={"t": 24, "b": 26})


def version_scores(
    names: Sequence[str], texts: Sequence[str], scores: Floats, threshold: float
) -> go.Figure:
    """A bar for each version of a message, with its text written across it."""
    rows, flagged = list(range(len(texts))), scores >= threshold
    figure = go.Figure()
    figure.add_bar(
        x=scores,
        y=rows,
        orientation="h",
        marker={"color": [_RUDE if rude else _HARMLESS for rude in flagged], "opacity": 0.3},
        hovertext=list(map(plotting.hover_text, texts)),
        hoverinfo="text",
    )
    for row, text, score, rude in zip(rows, texts, scores, flagged, strict=True):
        figure.add_annotation(text=plotting.as_text(text, 90), x=0, y=row, xshift=4)
        shown = f"<b>{score_text(score, threshold)}</b>"
        figure.add_annotation(text=f"{shown} flagged" if rude else shown, x=1, y=row)
    figure.update_annotations(showarrow=False, xanchor="left", font_size=14)
    figure.add_vline(
        threshold, line={"dash": "dot", "width": 1.5, "color": plotting.GREY}, layer="below"
    )
    figure.update_xaxes(
        range=[0, 1.14],
        tickvals=[0, threshold, 1],
        ticktext=["0", f"threshold {threshold_text(threshold)}", "1"],
        side="top",
        fixedrange=True,
    )
    figure.update_yaxes(
        tickvals=rows,
        ticktext=list(map(plotting.as_text, names)),
        range=[len(rows) - 0.5, -0.5],
        showgrid=False,
        fixedrange=True,
    )
    return plotting.finished(figure, 44 + 27 * len(rows))
