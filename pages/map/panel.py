"""Beside the map: dropping a sentence in, finding one, and reading a point's neighbours."""

from collections.abc import Sequence
from html import escape

import pandas as pd
import streamlit as st

from babelscope.core.arrays import Integers
from babelscope.core.compare import cosine_text
from babelscope.core.languages import language_name
from babelscope.core.maps import Dropped, LanguageMap
from babelscope.core.plotting import language_style
from babelscope.core.tables import table_bytes
from babelscope.core.wording import counted
from babelscope.pages.map.setup import language_choices
from babelscope.pages.widgets import display
from babelscope.pages.widgets.downloads import download_button

_MOST_TYPED = 8
_MOST_OFFERED = 200
_MOST_QUOTED = 400  # characters
_LIST_PIXELS = 265


def typed_sentences() -> dict[str, str | None]:
    """Each with the language that the user gave it, if any. They never enter the URL."""
    st.text_input(
        "Drop in a sentence",
        placeholder="Drop in a sentence",
        icon=":material/add_location:",
        label_visibility="collapsed",
        autocomplete="off",
        key="map_typing",
        on_change=_drop,
    )
    return dict(_typed())


def search_words() -> str:
    words = st.text_input(
        "Find a sentence",
        placeholder="Find a sentence",
        icon=":material/search:",
        label_visibility="collapsed",
        autocomplete="off",
        key="map_search",
        persist_state="session",
    )
    return words.strip()


def match_picker(drawn: LanguageMap, words: str, found: Integers) -> int | None:
    if absent := drawn.left_out_holding(words):
        st.caption(
            f"Found in {counted(absent, 'sentence')} that the map leaves out. Raise **Sentences in "
            "each**, or add **Languages**."
        )
    elif not len(found):
        st.caption("No sentence on the map holds those words.")
    if not len(found):
        return None
    texts, offered = drawn.sentences["text"], found[:_MOST_OFFERED].tolist()
    label = f"{len(found):,} found"
    if len(found) > len(offered):
        label += f", the first {len(offered)}"
    row: int = st.selectbox(label, offered, format_func=lambda row: texts.iloc[row][:120])
    return row


def show_point(drawn: LanguageMap, row: int, *, quote: bool) -> None:
    sentence = drawn.sentences.iloc[row]
    subject = _item(sentence["text"], sentence["language"]) if quote else ""
    _neighbours(drawn.neighbours(row), subject)


def show_typed(drawn: LanguageMap, dropped: Sequence[Dropped]) -> None:
    last = dropped[-1]
    choices, key = language_choices([*drawn.plan.languages, last.language]), "map_typed_language"
    st.session_state[key] = last.language
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Its language",
            choices,
            format_func=language_name,
            help="Detected. Correct it if it is wrong: Remove language subtracts this one's mean.",
            key=key,
            on_change=lambda: _typed().update({last.text: st.session_state[key]}),
        )
        st.button("Clear", help="Takes the typed sentences off the map.", on_click=_typed().clear)
    _neighbours(last.neighbours)
    display.notes(last.notes)


def show_selection(rows: pd.DataFrame) -> None:
    named = rows[["text"]].assign(language=rows["language"].map(language_name))
    st.dataframe(named, hide_index=True, height=_LIST_PIXELS)
    label = f"Download these {len(rows):,}"
    download_button(label, lambda: table_bytes(rows, "csv"), "language-map-selection.csv")


def show_hint(flat: bool) -> None:
    st.caption(
        "Hover to read a point, click it for its neighbours, or lasso many."
        if flat
        else "Drag to turn the map. Find a sentence to list its neighbours."
    )


def _typed() -> dict[str, str | None]:
    typed: dict[str, str | None] = st.session_state.setdefault("map_typed", {})
    return typed


def _drop() -> None:
    typed = _typed()
    if text := st.session_state["map_typing"].strip():
        typed[text] = typed.pop(text, None)
        if len(typed) > _MOST_TYPED:
            del typed[next(iter(typed))]
        st.session_state["map_search"] = ""
    st.session_state["map_typing"] = ""


def _neighbours(rows: pd.DataFrame, subject: str = "") -> None:
    items = "".join(
        _item(text, code, f" · cosine {cosine_text(cosine)}")
        for text, code, cosine in rows.itertuples(index=False)
    )
    title = '<p style="margin:0 0 .4rem;font-size:.85rem"><b>Nearest in the full vectors</b></p>'
    height = _LIST_PIXELS + (70 if subject else 0)
    with st.container(height=height, border=False, key="neighbours"):
        st.html(f"<div style='font-weight:600'>{subject}</div>{title}{items}")


def _item(text: str, code: str, detail: str = "") -> str:
    look = f"border-left:3px solid {language_style(code)['color']};padding-left:.5rem"
    shown = text if len(text) <= _MOST_QUOTED else f"{text[:_MOST_QUOTED]}…"
    return (
        f'<div style="{look};margin-bottom:.45rem;line-height:1.25;overflow-wrap:anywhere">'
        f'<div dir="auto" style="font-size:.9rem">{escape(shown)}</div>'
        f'<small style="opacity:.7">{escape(language_name(code))}{detail}</small></div>'
    )
