"""The languages of typed sentences: detected, and open to correction."""

from collections.abc import Sequence

import streamlit as st

from babelscope.core import LanguageDetector
from babelscope.core.languages import UNDETERMINED, language_name
from babelscope.pages.widgets import display, jobs

_MOST_LISTED = 5


def labelled(texts: Sequence[str]) -> tuple[str, ...]:
    """A code for each text; none while detection is loading, which the page need not wait for."""
    detector = jobs.finished(
        "language-detector", None, lambda progress: LanguageDetector.load(progress=progress)
    )
    if detector is None:
        return ()
    # By text, so that a correction follows its sentence when lines are added or moved.
    corrections: dict[str, str] = st.session_state.setdefault("language-corrections", {})
    detected = dict(zip(texts, detector.detect(texts)["language"], strict=True))
    languages = tuple(corrections.get(text, detected[text]) for text in texts)

    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        listed = [f"**{n}** {language_name(code)}" for n, code in enumerate(languages, 1)]
        more = " · …" if len(listed) > _MOST_LISTED else ""
        st.caption(" · ".join(listed[:_MOST_LISTED]) + more, width="content")
        place = st.popover(
            "Correct languages",
            icon=":material/edit:",
            type="tertiary",
            key="language-corrections-open",
            on_change="rerun",
        )
    if place.open:
        choices = [UNDETERMINED, *sorted(detector.languages, key=language_name)]
        with place:
            for text, code in dict(zip(texts, languages, strict=True)).items():
                key = f"language-of-{text}"
                st.selectbox(
                    f"{texts.index(text) + 1} · {display.literal(text[:60])}",
                    choices,
                    choices.index(code),
                    language_name,
                    key=key,
                    on_change=_correct,
                    args=(corrections, text, key),
                )
    return languages


def _correct(corrections: dict[str, str], text: str, key: str) -> None:
    corrections[text] = st.session_state[key]
