"""Work a queue: a file of messages, scored in the background and decided worst first."""

from functools import partial

import pandas as pd
import streamlit as st

from babelscope.core import Detector
from babelscope.core.languages import language_name
from babelscope.core.review import views
from babelscope.core.review.queue import Review, model_key
from babelscope.core.toxicity.evaluation import mistakes
from babelscope.core.toxicity.meaning import language_note
from babelscope.core.wording import counted
from babelscope.pages.moderate import queue_files
from babelscope.pages.moderate.queue_list import Listing, show_list
from babelscope.pages.moderate.queue_threshold import show_threshold
from babelscope.pages.widgets import display, jobs

_FEW_ROWS = 100  # so few need not wait for other visitors' long jobs
_SORTS = {"False alarms": 0, "Misses": 1}


def show(detector: Detector, threshold: float) -> None:
    model = model_key(detector)
    # Each has a fixed place, so that nothing below is drawn afresh when one of them comes or goes.
    head, body = st.container(), st.container()
    with st.sidebar:
        review, hide_rude = queue_files.open_review(model, threshold)
    if review is None:
        return
    with head:
        answer = st.container()
        _score(review, detector)
    rows = review.snapshot(model)
    with answer:
        display.answer(views.queue_headline(rows, threshold))

    listing = partial(Listing, review, model, threshold, hide_rude)
    messages, languages, thresholds, wrong = body.tabs(
        ["Messages", "By language", "Threshold", "Mistakes"], key="queue_tab", bind="query-params"
    )
    if messages.open:
        with messages:
            filters = _filters(review, rows)
            found = views.matching(review, rows, filters, threshold)
            show_list(listing(found, filters, filters.state == "Undecided"))
            display.terms("score", "threshold")
    elif languages.open:
        with languages:
            _by_language(rows, detector, threshold)
    elif thresholds.open:
        with thresholds:
            show_threshold(review, rows, threshold)
    else:
        with wrong:
            if chosen := _mistakes(rows, threshold):
                show_list(listing(*chosen, False))
                display.terms("false alarm", "miss")


def _score(review: Review, detector: Detector) -> None:
    """Scores go straight into the review, so a job that is dropped loses none of them."""
    model = model_key(detector)
    job = ("queue" if len(review.rows) > _FEW_ROWS else "short-queue", (review.key, model))
    if (earlier := st.session_state.get("queue_job", job)) != job:
        jobs.forget(*earlier)
    st.session_state["queue_job"] = job
    if len(review.unfinished(model)):
        jobs.latest(*job, partial(review.score, detector))


def _filters(review: Review, rows: pd.DataFrame) -> views.Filters:
    """None of them is bound to the URL: even a search can give a message away."""
    search, languages, state, scores = st.columns([5, 5, 4, 5], vertical_alignment="center")
    return views.Filters(
        search.text_input(
            "Search the messages",
            type="search",
            placeholder="Search",
            autocomplete="off",
            live=True,
            label_visibility="collapsed",
            key=f"words-{review.key}",
            persist_state="session",
        ),
        tuple(
            languages.multiselect(
                "Languages",
                views.languages_in(rows),
                format_func=language_name,
                placeholder="All languages",
                label_visibility="collapsed",
                key=f"languages-{review.key}",
                persist_state="session",
            )
        ),
        scores.slider(
            "Scores",
            *views.ANY_SCORE,
            views.ANY_SCORE,
            format="score %.2f",
            label_visibility="collapsed",
            key=f"scores-{review.key}",
            persist_state="session",
        ),
        state.selectbox(
            "Show",
            views.STATES,
            label_visibility="collapsed",
            key=f"state-{review.key}",
            persist_state="session",
        ),
    )


def _by_language(rows: pd.DataFrame, detector: Detector, threshold: float) -> None:
    table = views.by_language(rows, threshold)
    named = table.assign(language=table["language"].map(language_name))
    display.table(named, "languages", shares=["share_flagged", "precision", "recall"])
    if "precision" in table:
        st.caption("Precision and recall count only labelled messages, and follow the threshold.")
        display.terms("precision", "recall", "false alarm", "miss")
    if unmeasured := [code for code in table["language"] if language_note(detector, code)[1]]:
        names = ", ".join(map(language_name, unmeasured))
        display.notes([f"We have not measured the detector on: {names}."])


def _mistakes(rows: pd.DataFrame, threshold: float) -> tuple[pd.DataFrame, str] | None:
    known = views.labelled(rows)
    if known.empty:
        st.info(
            "Mistakes show once there are labels. Decide some messages, or open a labelled file."
        )
        return None
    wrong = mistakes(known, threshold)
    with st.container(horizontal=True, vertical_alignment="center"):
        sort = st.segmented_control(
            "Sort of mistake",
            _SORTS,
            default="False alarms",
            required=True,
            label_visibility="collapsed",
            key="mistakes",
            persist_state="session",
        )
        alarms, misses = (int((wrong["label"] == label).sum()) for label in _SORTS.values())
        st.caption(
            f"Of {counted(len(known), 'labelled message')}, **{alarms:,}** harmless flagged and "
            f"**{misses:,}** rude missed. The most confidently wrong come first."
        )
    return wrong[wrong["label"] == _SORTS[sort]], sort
