"""Showing a chart, with a way to take it along as a slide."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from babelscope.core import glossary
from babelscope.core.model import model_titles
from babelscope.pages.widgets import assets

_PLOTLYS_HEIGHT = 450
_WIDTH_SCRIPT = """export default function ({ data, setStateValue }) {
  const narrow = matchMedia("(width < 640px)");
  narrow.onchange = () => setStateValue("narrow", narrow.matches);
  if (narrow.matches !== data.narrow) narrow.onchange();
  return () => (narrow.onchange = null);
}"""


def footnote_for(models: Iterable[str], *settings: str, pooling: str | None = None) -> str:
    """Such as "Model: MiniLM, mean pooling, layer 8."."""
    titles = list(model_titles(models).values())
    parts = [" beside ".join(titles), pooling and glossary.pooling_phrase(pooling), *settings]
    return f"Model{'s' if len(titles) > 1 else ''}: {', '.join(filter(None, parts))}."


def is_narrow() -> bool:
    """Whether to stack a chart's panels for a phone, which Plotly cannot do by itself.

    Ask once in a run. A wide window is assumed until the browser says otherwise.
    """
    known = st.session_state.get("narrow", False)
    ask = st.components.v2.component("screen", js=_WIDTH_SCRIPT)
    told = ask(key="screen", data={"narrow": known}, on_narrow_change=lambda: None)["narrow"]
    narrow: bool = known if told is None else told
    st.session_state["narrow"] = narrow
    return narrow


def show_chart(
    figure: go.Figure,
    name: str,
    title: str,
    *,
    footnote: str = "",
    config: Mapping[str, Any] | None = None,
) -> None:
    """`name` is the chart's key. On its slide, `title` stands above the page's answer, and
    `footnote` names the model and the settings. Both are plain text.
    """
    config = dict(config or {})
    config["modeBarButtonsToRemove"] = ["toImage", *config.get("modeBarButtonsToRemove", ())]
    with above_slide_button(figure, name, title, footnote):
        st.plotly_chart(figure, key=name, config=config, alt=title)


def preload_plotly() -> None:
    """Streamlit fetches it for the first chart, which takes a browser over a second."""
    with st.container(key="unseen-chart"):
        st.plotly_chart(go.Figure(go.Scatter()))


@contextmanager
def above_slide_button(
    figure: go.Figure, name: str, title: str, footnote: str = ""
) -> Iterator[None]:
    with st.container(key=f"chart-{name}", gap=None):
        yield
        button = st.components.v2.component("slide_button", **_sources(), isolate_styles=False)
        tall = figure.layout.height or _PLOTLYS_HEIGHT
        button(key=f"slide-{name}", data={"title": title, "footnote": footnote, "tall": tall})


@functools.cache
def _sources() -> dict[str, Any]:
    sources = assets(__file__)
    slide = files("babelscope.core").joinpath("slide.js").read_text("utf-8")
    return sources | {"js": slide + sources["js"]}
