"""What moving the threshold would do to a queue, and the threshold that meets an aim."""

import numpy as np
import pandas as pd
import streamlit as st

from babelscope.core.languages import language_name
from babelscope.core.review import views
from babelscope.core.review.charts import threshold_curves
from babelscope.core.review.queue import Review
from babelscope.core.review.thresholds import for_budget, for_precision
from babelscope.pages.moderate.detector import set_threshold
from babelscope.pages.widgets import display
from babelscope.pages.widgets.chart import show_chart

_CURVE_POINTS = 201


def show_threshold(review: Review, rows: pd.DataFrame, threshold: float) -> None:
    curves, aims = st.columns([3, 2], gap="medium")
    language = aims.selectbox(
        "Language",
        views.languages_in(rows),
        index=None,
        format_func=language_name,
        placeholder="All languages",
        label_visibility="collapsed",
        key=f"curve-language-{review.key}",
        persist_state="session",
    )
    rows = views.scored(rows[rows["language"] == language] if language else rows)
    if rows.empty:
        curves.info("No message has a score yet.")
        return
    with curves:
        st.markdown(f"A threshold of **{threshold:.10g}** {views.effect(rows, threshold)}.")
        cuts = np.union1d(np.linspace(0, 1, _CURVE_POINTS).round(3), [threshold])
        show_chart(
            threshold_curves(views.figures(rows, *cuts), threshold),
            "thresholds",
            "What each threshold would do",
        )
    with aims:
        _aims(review, rows)
    display.terms("threshold", "precision", "recall")
    if 0 < (known := len(views.labelled(rows))) < len(rows):
        st.caption(
            f"Precision and recall count the {known:,} of {len(rows):,} messages that have a label "
            "or a decision. If you decided only the worst, recall is overstated: decide some "
            "low-scoring ones too."
        )


def _aims(review: Review, rows: pd.DataFrame) -> None:
    scores, labels = rows["toxicity"].to_numpy(), rows["label"].to_numpy()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        percent = st.number_input(
            "Precision of at least (%)", 1, 100, 90, key="precision", persist_state="session"
        )
        found = _offer(for_precision(scores, labels, percent / 100), "precision")
    if found is not None:
        st.caption(f"It {views.effect(rows, found)}.")
    elif (labels == 1).any():
        st.caption(f"No threshold reaches {percent}% on these labels.")
    else:
        st.caption("This needs rude messages among the labels or your decisions.")

    with st.container(horizontal=True, vertical_alignment="bottom"):
        most = st.number_input(
            "Review budget (messages)",
            min_value=1,
            value=max(len(review.rows) // 10, 5),
            key=f"budget-{review.key}",
            persist_state="session",
        )
        found = _offer(for_budget(scores, most), "budget")
    if found is None:
        st.caption(f"More than {most:,} messages share the highest score.")
    else:
        st.caption(f"It {views.effect(rows, found)}.")


def _offer(threshold: float | None, aim: str) -> float | None:
    if threshold is not None:
        label = f"Use {threshold:.10g}"
        st.button(label, key=f"use-{aim}", on_click=set_threshold, args=[threshold])
    return threshold
