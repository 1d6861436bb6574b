"""The map, updated in place.

`st.plotly_chart` builds a changed figure anew, and draws it more than once. For a map that takes
longer than the rest of the page, blinks, and loses the zoom and the 3D camera.
"""

import zlib

import plotly.graph_objects as go
import streamlit as st

from babelscope.pages.widgets import assets
from babelscope.pages.widgets.chart import above_slide_button

_NAME = "language-map"
_TITLE = "A map of sentences: those that the model finds alike lie close"


def show_map(figure: go.Figure) -> list[int]:
    """Gives the rows that are clicked or lassoed on this very figure."""
    spec = figure.to_json()
    version = zlib.crc32(spec.encode())
    mount = st.components.v2.component("map_chart", **assets.beside(__file__), isolate_styles=False)
    with above_slide_button(figure, _NAME, _TITLE):
        selection = mount(
            key=_NAME,
            data={"spec": spec, "version": version, "title": _TITLE},
            on_selection_change=lambda: None,
        )["selection"]
    # Never shown. It makes Streamlit load its Plotly, so that the browser needs no second one.
    st.plotly_chart(go.Figure(go.Scatter()), key="plotly-loader", config={"staticPlot": True})
    return sorted(set(selection["rows"])) if selection and selection["version"] == version else []
