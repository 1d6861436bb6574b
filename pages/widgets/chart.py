"""Showing a chart, with a way to take it along as a slide."""

import functools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from babelscope.pages.widgets import assets

_PLOTLYS_HEIGHT = 450


def show_chart(
    figure: go.Figure, name: str, title: str, *, config: Mapping[str, Any] | None = None
) -> None:
    """`name` is the chart's key. `title`, in plain text, heads its image and names that file."""
    config = dict(config or {})
    config["modeBarButtonsToRemove"] = ["toImage", *config.get("modeBarButtonsToRemove", ())]
    with above_slide_button(figure, name, title):
        st.plotly_chart(figure, key=name, config=config, alt=title)


@contextmanager
def above_slide_button(figure: go.Figure, name: str, title: str) -> Iterator[None]:
    with st.container(key=f"chart-{name}", gap=None):
        yield
        button = st.components.v2.component("slide_button", **_sources(), isolate_styles=False)
        button(
            key=f"slide-{name}",
            data={"title": title, "tall": figure.layout.height or _PLOTLYS_HEIGHT},
        )


@functools.cache
def _sources() -> dict[str, Any]:
    sources = assets.beside(__file__)
    slide = files("babelscope.core").joinpath("slide.js").read_text("utf-8")
    return sources | {"js": slide + sources["js"]}
