"""Showing a chart, with a way to take it along as a slide."""

import functools
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

_PLOTLYS_HEIGHT = 450


def show_chart(
    figure: go.Figure,
    name: str,
    title: str,
    *,
    config: Mapping[str, Any] | None = None,
    selectable: bool = False,
) -> list[tuple[int, int]]:
    """`name` is the chart's key. `title`, in plain text, heads its image and names that file.

    If it is `selectable`, gives the trace and position of each point that is clicked or lassoed.
    """
    config = dict(config or {})
    config["modeBarButtonsToRemove"] = ["toImage", *config.get("modeBarButtonsToRemove", ())]
    options: dict[str, Any] = {"key": name, "config": config, "alt": title}
    points = []
    with st.container(key=f"chart-{name}", gap=None):
        if selectable:
            points = st.plotly_chart(figure, on_select="rerun", **options)["selection"]["points"]
        else:
            st.plotly_chart(figure, **options)
        button = st.components.v2.component("slide_button", **_sources(), isolate_styles=False)
        button(
            key=f"slide-{name}",
            data={"title": title, "tall": figure.layout.height or _PLOTLYS_HEIGHT},
        )
    return [(point["curve_number"], point["point_index"]) for point in points]


@functools.cache
def _sources() -> dict[str, Any]:
    sources = {
        kind: Path(__file__).with_suffix(f".{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    }
    slide = files("core.charts").joinpath("slide.js").read_text("utf-8")
    return sources | {"js": slide + sources["js"]}
