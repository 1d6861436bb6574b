"""The parts that every result is shown with."""

import re
from collections.abc import Iterable

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.data.export import table_bytes
from core.errors import BabelscopeError


def literal(text: str) -> str:
    """Text that Streamlit's Markdown will show as it stands."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def heading(title: str, purpose: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        st.title(title, anchor=False, width="content")
        st.caption(purpose)


def answer(markdown: str) -> None:
    with st.container(border=True, key="answer"):
        st.markdown(markdown)


def notes(lines: Iterable[str]) -> None:
    if shown := [f":material/info: {literal(line)}" for line in dict.fromkeys(lines)]:
        st.caption("  \n".join(shown))


def show_error(error: BabelscopeError) -> None:
    st.error(literal(str(error)), icon=":material/error:")


def chart(figure: go.Figure, name: str) -> None:
    config = {"displaylogo": False, "toImageButtonOptions": {"filename": name, "scale": 2}}
    st.plotly_chart(figure, key=name, config=config)


def table(frame: pd.DataFrame, name: str, digits: int = 4) -> None:
    number = st.column_config.NumberColumn(format=f"%.{digits}f")
    columns = dict.fromkeys(map(str, frame.select_dtypes("float").columns), number)
    st.dataframe(frame, hide_index=True, column_config=columns, height=300, placeholder="")
    st.download_button(
        "Download CSV",
        lambda: table_bytes(frame, "csv"),
        file_name=f"{name}.csv",
        icon=":material/download:",
        on_click="ignore",
    )
