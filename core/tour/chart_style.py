"""What the story's charts share: few marks, large type, and labels in place of legends."""

from typing import Any

import plotly.graph_objects as go

from .. import plotting
from ..maps.charts import INK

ACCENT, HARMLESS, RUDE = "#6366F1", "#10B981", "#EF4444"
FAINT = "rgba(138,143,156,0.3)"
STAR = {"symbol": "star", "size": 24, "color": "#FACC15", "line": {"color": INK, "width": 1}}
_HEIGHT = 425


def label(figure: go.Figure, text: str, x: float, y: float, **looks: Any) -> None:
    figure.add_annotation({"text": text, "x": x, "y": y, "showarrow": False, **looks})


def calm(figure: go.Figure, **margin: int) -> go.Figure:
    """Nothing zooms or pans, so a presenter cannot lose the picture."""
    axes = {"fixedrange": True, "zeroline": False, "tickfont_size": 14, "automargin": True}
    figure.update_xaxes(axes, showgrid=False).update_yaxes(axes)
    return plotting.finished(figure, _HEIGHT).update_layout(
        font_size=15,
        showlegend=False,
        dragmode=False,
        hovermode="closest",
        hoverlabel={"bgcolor": INK, "font": {"color": "white", "size": 15}},
        margin=margin,
    )
