"""A page's figure, fitted for a document."""

import json
from typing import Any

import plotly.graph_objects as go

from ... import plotting

_AXIS = {"automargin": True, "gridcolor": "#E6E7EE", "zeroline": False, "title": {"standoff": 10}}
# In the app's process a figure carries Streamlit's template, whose colours are only placeholders.
_TEMPLATE = {
    "layout": {
        "colorway": plotting.PALETTE,
        "font": {"color": "#3A3E4F", "family": "system-ui, sans-serif"},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "xaxis": _AXIS | {"showgrid": False},
        "yaxis": _AXIS,
    }
}


def printable(figure: go.Figure) -> dict[str, Any]:
    """As Plotly's script takes it, but drawn in SVG: WebGL prints blank, or blurred."""
    plain: dict[str, Any] = json.loads(figure.to_json())
    for part in (plain, *plain.get("frames", ())):
        for trace in part.get("data", ()):
            if trace.get("type") == "scattergl":
                trace["type"] = "scatter"
    plain["layout"]["template"] = _TEMPLATE
    return plain
