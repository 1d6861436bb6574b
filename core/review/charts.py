"""What a queue's precision, recall and workload would be at every threshold."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from .. import plotting


def threshold_curves(sweep: pd.DataFrame, threshold: float) -> go.Figure:
    """Precision and recall above the number flagged, or without labels that number alone."""
    rates = [name for name in ("precision", "recall") if sweep[name].notna().any()]
    heights = [0.62, 0.38] if rates else [1]
    figure = make_subplots(len(heights), shared_xaxes=True, row_heights=heights)
    for index, name in enumerate(rates):
        line = {"color": plotting.PALETTE[index], "dash": plotting.DASHES[index], "width": 3}
        figure.add_trace(_steps(sweep, name, ".0%", line=line), row=1, col=1)
    workload = _steps(
        sweep, "flagged", ",", line_color=plotting.GREY, fill="tozeroy", showlegend=False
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


def _steps(sweep: pd.DataFrame, name: str, format: str, **trace: object) -> go.Scatter:
    return go.Scatter(
        x=sweep["threshold"],
        y=sweep[name],
        name=name.capitalize(),
        mode="lines",
        hovertemplate=f"%{{y:{format}}}",
        **trace,
    )
