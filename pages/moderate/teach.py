"""Teach the detector: a review's labels make a new one, which is saved only if it is wanted."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd
import streamlit as st

from babelscope.core import Detector, settings
from babelscope.core.languages import UNDETERMINED, language_name
from babelscope.core.progress import Progress
from babelscope.core.review import Review
from babelscope.core.teaching import ALL_LANGUAGES, Pupil, Taught, review_rows, teach
from babelscope.core.toxicity import threshold_text
from babelscope.core.wording import counted
from babelscope.pages.widgets import display, jobs, sharing, state

_NO_NAME = {ALL_LANGUAGES: "All", UNDETERMINED: "Undetermined"}
_HELD_OUT = (
    "Held out: your labels, each judged by a detector that was taught the rest. The new one has "
    "learned them all, so evaluate it on other messages."
)
_ABOUT = (
    "Teaching makes a new detector from your decisions and the file's labels, and checks on other "
    "messages that nothing broke. It takes a minute or two, and this detector stays as it is."
)


@dataclass
class _Lesson:
    """The labels and threshold are those of the moment when the button was pressed."""

    about: tuple[str, str]
    """The review, and the detector."""
    pupil: Pupil
    work: Callable[[Progress], Taught]
    key: str = field(default_factory=secrets.token_hex)
    saved_as: str | None = None


def show(review: Review, rows: pd.DataFrame, detector: Detector, threshold: float) -> None:
    if not sharing.identity().is_owner:
        st.info("Only this server's owner can teach the detector. Export your review for them.")
        return
    if not detector.calibrated:
        st.info("Only Babelscope's own detectors can be taught. Choose `detector` as the model.")
        return
    known = rows.dropna(subset=["label", "toxicity"])
    if known.empty:
        st.info("Decide some messages first. Those that you overrule teach it the most.")
        return

    about = review.key, detector.fingerprint
    lesson: _Lesson | None = st.session_state.get("lesson")
    lesson = lesson if lesson and lesson.about == about else None
    wrong = int(((known["toxicity"] >= threshold) != known["label"]).sum())
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            "Teach again" if lesson else "Teach the detector",
            key="teach",
            type="secondary" if lesson else "primary",
            icon=":material/school:",
        ):
            # A pupil remembers what it has read, so teaching it again takes seconds.
            pupil, given = lesson.pupil if lesson else Pupil(detector), review_rows(review, rows)
            st.session_state["lesson"] = _Lesson(
                about, pupil, lambda told: teach(pupil, given, threshold=threshold, progress=told)
            )
            st.rerun()
        st.caption(
            f"At {threshold_text(threshold)}, it gets **{wrong:,}** of "
            f"{counted(len(known), 'labelled message')} wrong."
        )
    if lesson is None:
        st.caption(_ABOUT)
    elif taught := jobs.finished("teach", lesson.key, lesson.work):
        _show_result(lesson, taught)


def _show_result(lesson: _Lesson, taught: Taught) -> None:
    outcome = taught.outcome
    with st.container(key="taught"):
        verdict = st.error if outcome.worse else st.success
        verdict(" ".join([f"**{display.literal(outcome.headline)}**", *outcome.details]))
        st.button(
            "Save it anyway" if outcome.worse else "Save and use it",
            key="save-taught",
            type="secondary" if outcome.worse else "primary",
            on_click=_save,
            args=[lesson, taught],
        )
    if lesson.saved_as and settings.models():
        st.info(f"Saved. To pick it, add `{lesson.saved_as}` to this server's list of models.")
    named = outcome.table["language"].map(lambda code: _NO_NAME.get(code) or language_name(code))
    display.table(outcome.table.assign(language=named), "before-and-after")
    display.notes(
        [
            _HELD_OUT,
            *taught.notes,
        ]
    )
    if len(changed := outcome.changed):
        with st.expander("The messages that it fixes and breaks, some of them offensive"):
            display.table(changed, "changed", languages=["language"], wrap=True)


def _save(lesson: _Lesson, taught: Taught) -> None:
    try:
        lesson.saved_as = lesson.saved_as or taught.keep()
    except OSError as error:
        st.toast(
            f"It could not be saved ({display.literal(str(error.strerror))}).", duration="long"
        )
        return
    if not settings.models():
        state.choose("model", lesson.saved_as)
        st.toast(
            f"Saved as `{lesson.saved_as}`, which commands take as `--model`.", duration="long"
        )
