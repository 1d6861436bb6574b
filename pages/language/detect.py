"""Naming the language of typed lines, or of a file's messages."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from babelscope.core import BabelscopeError, LanguageDetector
from babelscope.core.language import (
    agreement_notes,
    candidates_figure,
    counts_figure,
    excluded_notes,
    excluded_tally_notes,
    findings,
    tally_headline,
    typed_headline,
)
from babelscope.core.languages import language_name
from babelscope.core.progress import Progress, part_of
from babelscope.core.tables import with_columns
from babelscope.pages.widgets import display, jobs, state
from babelscope.pages.widgets.chart import show_chart
from babelscope.pages.widgets.upload import FORMATS, uploaded_messages

_MOST_LINES = 30
_EXAMPLE = (
    "on se voit demain au cine? jsuis trop fatiguee ce soir",
    "@lena das war echt mega gut 😂😂",
    "завтра будет дождь",
    "buona idea",
    "la casa",
    "lol 👍",
)


def show_typed() -> None:
    typed = st.text_area(
        "Messages in any languages, one on each line",
        "\n".join(_EXAMPLE),
        height=172,
        key="language-lines",
        persist_state="session",
    )
    detector, candidates = _detector_and_candidates()
    texts = [line.strip() for line in typed.split("\n") if line.strip()]
    if not texts:
        st.info("Type a message, and its language will be named here.")
        return
    if len(texts) > _MOST_LINES:
        raise BabelscopeError(
            f"This tab takes up to {_MOST_LINES} lines, and there are {len(texts):,}. "
            "Remove some, or open them under “A file”."
        )
    probabilities = detector.probabilities(texts, candidates=candidates)
    display.answer(typed_headline(probabilities))
    show_chart(
        candidates_figure(texts, probabilities),
        "language-candidates",
        "The likeliest languages of each text",
        footnote=_footnote(candidates),
    )
    if candidates:
        display.notes(excluded_notes(detector.detect(texts), candidates))
    found = findings(probabilities, with_candidates=True)
    _show_table(found.assign(text=texts)[["text", *found]])


def show_file() -> None:
    messages = uploaded_messages("language-file", "A file of messages", labels=False)
    detector, candidates = _detector_and_candidates()
    if messages is None:
        st.caption(f"Each row gets its language, and you get the file back. {FORMATS}")
        return
    found, excluded = jobs.required(
        "language-file",
        (messages.fingerprint, candidates),
        partial(_detected, detector, messages.texts, candidates),
    )
    display.answer(tally_headline(found["language"], "messages"))
    display.notes([*excluded, *agreement_notes(found, messages.languages)])
    show_chart(
        counts_figure(found["language"]),
        "language-counts",
        "Messages by language",
        footnote=_footnote(candidates),
    )
    _show_table(
        with_columns(messages.table.frame, {name: found[name].array for name in found.columns})
    )


def _footnote(candidates: Sequence[str] | None) -> str:
    among = f" Candidates: {', '.join(map(language_name, candidates))}." if candidates else ""
    return f"Model: Babelscope's language head.{among}"


def _show_table(table: pd.DataFrame) -> None:
    display.terms("confidence", "undetermined")
    display.table(table, "languages", languages=["language"], shares=["confidence"])


def _detected(
    detector: LanguageDetector,
    texts: Sequence[str],
    candidates: Sequence[str] | None,
    progress: Progress,
) -> tuple[pd.DataFrame, list[str]]:
    """Each text's language, and a note if any would have had one outside the candidates."""
    if not candidates:
        return detector.detect(texts, progress=progress), []
    first, second = (part_of(progress, "Detecting languages", done, 2) for done in range(2))
    found = detector.detect(texts, candidates=candidates, progress=first)
    return found, excluded_tally_notes(detector.detect(texts, progress=second), candidates)


def _detector_and_candidates() -> tuple[LanguageDetector, tuple[str, ...] | None]:
    detector = LanguageDetector.load()
    with st.sidebar:
        chosen = state.choices(
            st.multiselect,
            "Candidate languages",
            sorted(detector.languages, key=language_name),
            "candidate_languages",
            format_func=language_name,
            placeholder=f"All {len(detector.languages)}",
            help="If you know which languages can occur, name them: short texts gain the most.",
        )
        st.caption(
            "Languages are told by a small head of their own, whichever model the other pages "
            "show. Links, mentions, numbers and emoji are ignored."
        )
    return detector, tuple(chosen) or None
