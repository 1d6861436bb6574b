"""The one thing to try on each step of the tour. Typed text stays out of the URL and the cache."""

from collections.abc import Callable

import streamlit as st

from core.progress import Progress
from core.story import (
    Step,
    Subject,
    failures,
    fine_tuning,
    language,
    meaning,
    one_detector,
    removal,
    scoring,
    translations,
)
from core.story.finding import Tables, Trial

from . import display, jobs

_MOST_CHARACTERS = 300
_POOLINGS = {"mean": "All the words", "bos": "The start marker"}


def offer(step: Step, subject: Subject, tables: Tables) -> Trial | None:
    """None until something has been tried."""
    with st.container(key="tour-try", gap="xsmall"):
        trial = _TRIALS[step](subject, tables)
        if trial:
            with st.container(key="tour-remark"):
                st.markdown(trial.remark)
    return trial


def _typed(
    key: str,
    request: str,
    example: str,
    attempt: Callable[[Subject, Tables, str, Progress], Trial],
) -> Callable[[Subject, Tables], Trial | None]:
    def ask(subject: Subject, tables: Tables) -> Trial | None:
        text = st.text_input(
            f"**Try it:** {request}",
            placeholder=example,
            max_chars=_MOST_CHARACTERS,
            autocomplete="off",
            key=key,
            persist_state="session",
        ).strip()
        if not text:
            return None
        return jobs.finished(
            "tour-trial",
            (attempt, subject, text),
            lambda progress: attempt(subject, tables, text, progress),
        )

    return ask


def _another_sentence(subject: Subject, tables: Tables) -> Trial:
    texts = translations.anchors()
    text = st.selectbox(
        "**Try it:** start from another sentence",
        texts,
        translations.typical_anchor(tables),
        key=f"tour-anchor-{subject.content}",
    )
    return translations.around(tables, texts.index(text))


def _another_layer(subject: Subject, tables: Tables) -> Trial:
    layers = tables["layers"]
    layer = st.slider(
        "**Try it:** slide through the layers",
        0,
        len(layers) - 1,
        meaning.best_layer(layers),
        key=f"tour-layer-{subject.content}",
    )
    return meaning.at_layer(tables, layer)


def _another_pooling(subject: Subject, tables: Tables) -> Trial:
    pooling = st.segmented_control(
        "**Try it:** take each vector from",
        _POOLINGS,
        default="mean",
        required=True,
        format_func=_POOLINGS.__getitem__,
        help=display.explained("mean", "bos", "token"),
        key="tour-pooling",
    )
    return fine_tuning.read_from(tables, pooling)


def _another_threshold(subject: Subject, tables: Tables) -> Trial | None:
    own = scoring.threshold_of(tables)
    threshold = st.slider(
        "**Try it:** move the threshold", 0.0, 1.0, own, key=f"tour-threshold-{subject.content}"
    )
    return None if threshold == own else failures.at_threshold(tables, threshold)


# The two maps share a sentence, so that the audience can follow it from one to the other.
_SENTENCE = "tour-sentence", "drop a sentence onto the map", "Type one and press Enter"
_TRIALS: dict[Step, Callable[[Subject, Tables], Trial | None]] = {
    one_detector.STEP: _typed(
        "tour-message",
        "write a message in any language",
        "Type one and press Enter",
        one_detector.with_message,
    ),
    translations.STEP: _another_sentence,
    meaning.STEP: _another_layer,
    language.STEP: _typed(*_SENTENCE, language.with_sentence),
    removal.STEP: _typed(*_SENTENCE, removal.with_sentence),
    fine_tuning.STEP: _another_pooling,
    failures.STEP: _another_threshold,
}
