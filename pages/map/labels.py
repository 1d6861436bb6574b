"""Detected languages for an uploaded file, and the user's corrections to them."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from babelscope.core.corpora.catalog import CORPORA, Corpus
from babelscope.core.languages import UNDETERMINED, language_name
from babelscope.core.maps import Labelled, languages_of, with_languages
from babelscope.pages.widgets import jobs


def labelled(corpus: Corpus) -> Corpus:
    """The page waits here until every sentence of `corpus` has been given a language."""
    if UNDETERMINED not in corpus.languages:
        return corpus
    found = jobs.required("map-languages", corpus, partial(with_languages, corpus))
    return found.corrected(_corrections(corpus)) if isinstance(found, Labelled) else found


def language_choices(first: Sequence[str]) -> list[str]:
    others = sorted(languages_of(list(CORPORA.values())), key=language_name)
    return list(dict.fromkeys([*first, *others, UNDETERMINED]))


def offer_corrections(corpora: Sequence[Corpus]) -> None:
    for corpus in corpora:
        if isinstance(corpus, Labelled):
            fold = st.expander("Correct the detected languages", key="map_fix", on_change="rerun")
            if fold.open:
                with fold:
                    _editor(corpus)


def _corrections(file: Corpus) -> dict[int, str]:
    """Those of the latest upload only."""
    if st.session_state.get("map_corrections", (None,))[0] != file:
        st.session_state["map_corrections"] = file, {}
    corrections: dict[int, str] = st.session_state["map_corrections"][1]
    return corrections


def _editor(corpus: Labelled) -> None:
    rows = corpus.labels.iloc[corpus.detected["confidence"].argsort(kind="stable")]
    code_of = {language_name(code): code for code in language_choices(corpus.languages)}
    key = f"map_editor_{hash(corpus)}"

    def correct() -> None:
        for position, edit in st.session_state[key]["edited_rows"].items():
            code = code_of.get(edit.get("language"), UNDETERMINED)
            _corrections(corpus.file)[int(rows.index[position])] = code

    st.caption("The least certain come first. Double-click a language to change it.")
    st.data_editor(
        rows.assign(language=rows["language"].map(language_name)),
        hide_index=True,
        disabled=["text", "confidence"],
        column_config={
            "language": st.column_config.SelectboxColumn(options=list(code_of), required=True),
            "confidence": st.column_config.NumberColumn(format="%.2f"),
        },
        placeholder="",
        key=key,
        on_change=correct,
    )
