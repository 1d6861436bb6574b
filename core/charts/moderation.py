"""A message's score beside the threshold."""

import plotly.graph_objects as go

from . import style

_HARMLESS, _RUDE = "#10B981", "#EF4444"


def score_scale(score: float, threshold: float) -> go.Figure:
    figure = go.Figure()
    for name, start, end, colour in (
        ("Not flagged", 0, threshold, _HARMLESS),
        ("Flagged", threshold, 1, _RUDE),
    ):
        figure.add_vrect(start, end, fillcolor=colour, opacity=0.16, line_width=0, layer="below")
        figure.add_annotation(text=name, x=(start + end) / 2, y=1, yref="paper", yanchor="bottom")
    figure.add_scatter(
        x=[score],
        y=[0],
        mode="markers",
        marker={
            "size": 26,
            "symbol": "diamond",
            "color": _RUDE if score >= threshold else _HARMLESS,
        },
        cliponaxis=False,
        hovertemplate="%{x:.3f}<extra></extra>",
    )
    figure.update_xaxes(range=[-0.02, 1.02], tickvals=[0, threshold, 1], fixedrange=True)
    figure.update_yaxes(visible=False, fixedrange=True).update_annotations(showarrow=False)
    return style.finished(figure, 120)
