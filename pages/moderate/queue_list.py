"""The list in which messages are decided. Only one page of it goes to the browser.

It is a component of our own because st.dataframe selects rows by position, and positions shift as
scores come in; nor can it show a long message whole, or take one key for a decision.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from babelscope.core.languages import language_name
from babelscope.core.review.queue import Review
from babelscope.core.review.stored import DECISION_WORDS
from babelscope.pages.moderate.queue_files import unsaved_decisions
from babelscope.pages.widgets import assets

_PAGE_ROWS = 50
_SHOWN_CHARACTERS = 20_000


@dataclass(frozen=True)
class Listing:
    review: Review
    model: str
    threshold: float
    hide_rude: bool
    rows: pd.DataFrame
    """Rows of the review's snapshot, in the order to show them."""
    question: Hashable
    """What chose them. When it changes, the list goes back to its first page."""
    decided_leave: bool


@dataclass
class _Place:
    question: Hashable = None
    page: int = 0
    applied: int = 0
    """The number of the browser's last action that has been carried out."""
    undone: int | None = None


def show_list(listing: Listing) -> None:
    review, rows = listing.review, listing.rows
    place: _Place = st.session_state.setdefault("queue_place", _Place())
    if place.question != (review.key, listing.question):
        place.question, place.page = (review.key, listing.question), 0
    if place.undone in rows.index:
        place.page = int(np.flatnonzero(rows.index == place.undone)[0]) // _PAGE_ROWS
    pages = max(1, math.ceil(len(rows) / _PAGE_ROWS))
    place.page = min(max(place.page, 0), pages - 1)
    start = place.page * _PAGE_ROWS
    page = rows.iloc[start : start + _PAGE_ROWS]

    data = {
        "rows": [_row(row, listing) for row in page.reset_index(names="id").to_dict("records")],
        "view": str(hash((place.question, place.page, listing.model, listing.threshold))),
        "threshold": listing.threshold,
        "start": start,
        "total": len(rows),
        "undecided": len(_undecided(listing)),
        "decidedLeave": listing.decided_leave,
        "scoring": bool(len(review.unfinished(listing.model))),
        "applied": place.applied,
        "undoable": review.decisions.last_step,
        "undone": place.undone,
        "unsaved": unsaved_decisions(),
    }
    key = f"list-{review.key}"
    mount = st.components.v2.component("queue_list", **assets.beside(__file__))
    mount(key=key, data=data, on_actions_change=lambda: _carry_out(key, listing, place))
    place.undone = None


def _carry_out(key: str, listing: Listing, place: _Place) -> None:
    """The browser repeats its actions until it hears of them, so none is lost to a quick hand."""
    for action in st.session_state[key]["actions"] or ():
        if action["number"] <= place.applied:
            continue
        place.applied = action["number"]
        if action["kind"] == "turn":
            place.page += action["pages"]
        elif action["kind"] == "undo":
            place.undone = next(iter(listing.review.decisions.undo().tolist()), None)
        else:
            rows = _undecided(listing) if action["rows"] == "all" else action["rows"]
            listing.review.decide(rows, action["kind"], listing.model, action["threshold"])


def _undecided(listing: Listing) -> "pd.Index[int]":
    """As of now: the listing is from before any actions that arrived together with this one."""
    scored = listing.rows.index[listing.rows["toxicity"].notna()]
    return scored.difference(np.flatnonzero(~np.isnan(listing.review.decisions.values)).tolist())


def _row(row: dict[Hashable, Any], listing: Listing) -> dict[str, object]:
    text = row["text"]
    if len(text) > _SHOWN_CHARACTERS:
        text = f"{text[:_SHOWN_CHARACTERS]}… ({len(text):,} characters in all)"
    return {
        "id": row["id"],
        "text": None if listing.hide_rude and row["file_label"] == 1 else text,
        "language": language_name(row["language"]) if row["language"] else "",
        "score": None if math.isnan(row["toxicity"]) else row["toxicity"],
        "waiting": row["waiting"],
        "decision": DECISION_WORDS.get(row["decision"]),
        "label": DECISION_WORDS.get(row["file_label"]),
    }
