"""The one thing to try on each step of the tour. Typed text stays out of the URL and the cache."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from babelscope.core.progress import Progress
from babelscope.core.tour import (
    Step,
    Subject,
    failures,
    fine_tuning,
    language,
    meaning,
    one_detector,
    removal,
    sample,
    scoring,
    translations,
)
from babelscope.core.tour.finding import Tables, Trial
from babelscope.pages.widgets import display, jobs

_Offer = Callable[[Subject, Tables], Trial | None]

_MOST_CHARACTERS = 300
_POOLINGS = {"mean": "All its words", "bos": "Its start marker"}


def offer(step: Step, subject: Subject, tables: Tables) -> Trial | None:
    """None until something has been tried."""
    with st.container(key="tour-try", gap="xsmall"):
        trial = _TRIALS[step](subject, tables)
        if trial:
            with st.container(key="tour-remark"):
                st.markdown(trial.remark)
    return trial


def _typed(
    request: str, hint: str, attempt: Callable[[Subject, Tables, str, Progress], Trial]
) -> _Offer:
    def ask(subject: Subject, tables: Tables) -> Trial | None:
        text = st.text_input(
            f"**Try it:** {request}",
            placeholder=hint,
            max_chars=_MOST_CHARACTERS,
            autocomplete="off",
            key=f"tour-{attempt.__name__}",
            persist_state="session",
        ).strip()
        if not text:
            return None
        work = partial(attempt, subject, tables, text)
        return jobs.finished("tour-trial", (attempt, subject, text), work)

    return ask


def _picked(
    request: str,
    typical: Callable[[Tables], int],
    attempt: Callable[[Tables, int], Trial],
) -> _Offer:
    def ask(subject: Subject, tables: Tables) -> Trial:
        texts, key = sample.english(), f"tour-{attempt.__name__}-{subject.content}"
        text = st.selectbox(f"**Try it:** {request}", texts, typical(tables), key=key)
        return attempt(tables, texts.index(text))

    return ask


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


def _another_pooling(subject: Subject, tables: Tables) -> Trial | None:
    pooling = st.segmented_control(
        "**Try it:** make each sentence's vector from",
        _POOLINGS,
        default=sample.PLAN.pooling,
        required=True,
        format_func=_POOLINGS.__getitem__,
        help=display.explained("mean", "bos", "token"),
        key="tour-pooling",
    )
    return None if pooling == sample.PLAN.pooling else fine_tuning.read_from(tables, pooling)


def _another_threshold(subject: Subject, tables: Tables) -> Trial | None:
    own = scoring.threshold_of(tables)
    threshold = st.slider(
        "**Try it:** move the threshold", 0.0, 1.0, own, key=f"tour-threshold-{subject.content}"
    )
    return None if threshold == own else failures.at_threshold(tables, threshold)


_TRIALS: dict[Step, _Offer] = {
    one_detector.STEP: _typed(
        "write a message in any language", "Type it and press Enter", one_detector.with_message
    ),
    translations.STEP: _picked(
        "start from another sentence", translations.typical_anchor, translations.around
    ),
    meaning.STEP: _another_layer,
    language.STEP: _typed(
        "drop a sentence onto the map",
        "In one of its languages, then Enter",
        language.with_sentence,
    ),
    removal.STEP: _picked(
        "follow a sentence and its translations", removal.typical_anchor, removal.following
    ),
    fine_tuning.STEP: _another_pooling,
    failures.STEP: _another_threshold,
}
