"""Check a message: its score, what that means, how it was read, and the words behind it."""

import streamlit as st

from babelscope.core import Detector, LanguageDetector
from babelscope.core.toxicity import meaning
from babelscope.core.toxicity.charts import score_scale
from babelscope.core.toxicity.detector import Check
from babelscope.core.toxicity.examples import OPENING, examples
from babelscope.core.toxicity.highlights import WORTH_EXPLAINING, highlights
from babelscope.pages.moderate import check_text, check_versions
from babelscope.pages.moderate.detector import offensive_toggle
from babelscope.pages.widgets import display, jobs
from babelscope.pages.widgets.chart import show_chart

_MESSAGE = "message-text"
_MOST_CHARACTERS = 100_000


def show(detector: Detector, threshold: float) -> None:
    asking, answering = st.columns([2, 3], gap="medium")
    with asking:
        message, offensive = _ask()
    with answering:
        if not message:
            st.info("Type a message to have it scored.")
        elif len(message) > _MOST_CHARACTERS:
            st.info(
                f"That is over {_MOST_CHARACTERS:,} characters. Shorten it, or score it as a file."
            )
        else:
            _answer(detector, threshold, message)
    check_versions.show(detector, threshold, offensive)
    display.terms("score", "threshold", "rude")
    st.caption(
        "Mentioning an identity, objecting to abuse and friendly swearing are not rude. "
        "The score is there to assist a person, and can be wrong."
    )


def _ask() -> tuple[str, bool]:
    st.session_state.setdefault(_MESSAGE, OPENING)
    with st.form("message", border=False):
        message = st.text_area("A message, in any language", key=_MESSAGE, persist_state="session")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button("Check", type="primary")
            st.caption(":material/lock: Not logged, saved or put in the URL.")
    offensive = offensive_toggle(_put_away)
    st.pills(
        "Or try",
        examples(offensive=offensive),
        key="message-example",
        on_change=_try_example,
        wrap=True,
    )
    return message.strip(), offensive


def _try_example() -> None:
    if name := st.session_state["message-example"]:
        st.session_state[_MESSAGE] = examples(offensive=True)[name]
    st.session_state["message-example"] = None  # so that each one works as a button


def _put_away() -> None:
    hidden = set(examples(offensive=True).values()) - set(examples(offensive=False).values())
    if not st.session_state["offensive"] and st.session_state[_MESSAGE] in hidden:
        st.session_state[_MESSAGE] = OPENING


def _answer(detector: Detector, threshold: float, message: str) -> None:
    """The score comes first. Each later part is a job of its own, and fills in when ready."""
    key = detector.fingerprint, message
    check = jobs.finished("score", key, lambda progress: detector.check(message, progress=progress))
    if check is None:
        return
    display.answer(
        f"{meaning.verdict(check.score, threshold)}  \n{meaning.meaning(detector, check.score)}"
    )
    show_chart(
        score_scale(check.score, threshold), "score", "The message's score beside the threshold"
    )
    text, about = st.empty(), st.container(gap="xsmall")
    check_text.show(text, check, None)
    with about:
        _language(detector, check)
        if check.reading.disguises:
            _undecoded(detector, check)
        if check.score >= min(WORTH_EXPLAINING, threshold):
            found = jobs.finished(
                "highlights", key, lambda progress: highlights(detector, check, progress)
            )
            check_text.show(text, check, found)


def _language(detector: Detector, check: Check) -> None:
    passage = check.reading.text[slice(*check.worst)]
    found = jobs.finished(
        "message-language",
        passage,
        lambda progress: LanguageDetector.load(progress=progress).detect([passage]),
    )
    if found is not None:
        note, unmeasured = meaning.language_note(detector, found["language"].iloc[0])
        if unmeasured:
            st.warning(note, icon=":material/warning:")
        else:
            st.caption(f":material/translate: {note}")


def _undecoded(detector: Detector, check: Check) -> None:
    typed = check.reading.typed[slice(*check.reading.typed_span(check.worst))]
    scores = jobs.finished(
        "score-as-typed",
        (detector.fingerprint, typed),
        lambda progress: detector.score([typed], as_typed=True, progress=progress),
    )
    if scores is not None:
        st.caption(
            f":material/visibility: Saw through {', '.join(check.reading.disguises)}. "
            f"Taken as typed, it would score {meaning.score_text(scores[0])}."
        )
