"""Showing a chart, with a way to take it along as a slide."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go
import streamlit as st


def show_chart(
    figure: go.Figure,
    name: str,
    title: str,
    *,
    config: Mapping[str, Any] | None = None,
    selectable: bool = False,
) -> list[tuple[int, int]]:
    """`name` is the chart's key and names its image, which has `title`, as plain text, on top.

    If it is `selectable`, gives the trace and position of each point that is clicked or lassoed.
    """
    config = {"toImageButtonOptions": {"filename": name, "scale": 2}, **(config or {})}
    if not selectable:
        st.plotly_chart(figure, key=name, config=config)
        return []
    event = st.plotly_chart(figure, key=name, config=config, on_select="rerun")
    return [(point["curve_number"], point["point_index"]) for point in event["selection"]["points"]]
