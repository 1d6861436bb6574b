"""The list in which messages are decided. Only one page of it goes to the browser.

It is a component of our own because st.dataframe selects rows by position, and positions shift as
scores come in; nor can it show a long message whole, or take one key for a decision.
"""

import hashlib
import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from babelscope.core.languages import UNDETERMINED, language_name
from babelscope.core.review import DECISION_WORDS, Filters, kinds_shown
from babelscope.core.toxicity import kind_name, score_text
from babelscope.core.wording import counted, quoted
from babelscope.pages.moderate.desk import Desk
from babelscope.pages.widgets import assets

_PAGE_ROWS = 50
_SHOWN_CHARACTERS = 20_000
_DECISIONS = {None: np.nan} | {word: value for value, word in DECISION_WORDS.items()}


@dataclass(frozen=True)
class Listing:
    desk: Desk
    model: str
    threshold: float
    hide_rude: bool
    rows: pd.DataFrame
    """Rows of the review's snapshot, in the order to show them."""
    question: Filters | str
    """What chose them. When it changes, the list goes back to its first page."""

    @property
    def is_main(self) -> bool:
        """Whether the place in it is the review's own, which is saved."""
        return isinstance(self.question, Filters)

    @property
    def view(self) -> str:
        """What "all" and "confirm" mean. It is the same after a restart."""
        view = (self.desk.review.key, self.question, self.model, self.threshold)
        return hashlib.sha256(repr(view).encode()).hexdigest()[:12]


@dataclass
class _Place:
    question: Hashable
    cursor: int | None = None
    page: int | None = None
    """None for whichever page has the cursor's row."""
    jumps: int = 0
    """How often the cursor has been moved from here, so that the browser knows when to follow."""
    shown_page: int = 0
    notice: str = ""


def show_list(listing: Listing) -> None:
    desk, review, rows = listing.desk, listing.desk.review, listing.rows
    key = f"list-{review.key}-{listing.is_main}"
    first = _Place(listing.question, review.cursor if listing.is_main else None)
    place: _Place = st.session_state.setdefault(f"place-{key}", first)
    if place.question != listing.question:
        place.question, place.cursor, place.page, place.notice = listing.question, None, 0, ""
    if place.page is not None:
        place.shown_page = place.page
    elif place.cursor in rows.index:
        place.shown_page = int(np.flatnonzero(rows.index == place.cursor)[0]) // _PAGE_ROWS
    place.shown_page = max(0, min(place.shown_page, math.ceil(len(rows) / _PAGE_ROWS) - 1))
    start = place.shown_page * _PAGE_ROWS
    page = rows.iloc[start : start + _PAGE_ROWS]

    data = {
        "review": review.key,
        "session": desk.tab,
        "rows": [_row(row, listing) for row in page.reset_index(names="id").to_dict("records")],
        "view": listing.view,
        "page": place.shown_page,
        "start": start,
        "total": len(rows),
        "undecided": len(_undecided(listing)),
        "decidedLeave": getattr(listing.question, "state", None) == "Undecided",
        "scoring": bool(len(review.unfinished(listing.model))),
        "applied": desk.applied,
        "cursor": place.cursor,
        "jumps": place.jumps,
        "notice": place.notice,
        "undoable": review.decisions.last_step(desk.tab),
        "onDisk": desk.store.folder is not None,
        "saved": "Not saved" if desk.saved.problem else "Saved" if desk.saved.path else "",
        "atRisk": desk.store.at_risk(),
    }
    mount = st.components.v2.component("queue_list", **assets.beside(__file__))
    mount(key=key, data=data, on_sent_change=lambda: _carry_out(key, listing, place))


def _carry_out(key: str, listing: Listing, place: _Place) -> None:
    """The browser repeats its actions until it hears of them, so none is lost on the way."""
    desk, sent = listing.desk, st.session_state[key]["sent"] or {"actions": []}
    actions = [action for action in sent["actions"] if action["number"] > desk.applied]
    if not actions:
        return
    place.cursor, place.page = sent["cursor"], place.shown_page
    if any(action["kind"] != "move" for action in actions):
        place.notice = ""
    for action in actions:
        if action["kind"] == "turn":
            _turn(listing, place, action["page"], action["toEnd"])
        elif action["kind"] == "undo":
            _undo(listing, place)
        elif action["kind"] == "decide":
            _decide(listing, place, action["changes"])
        elif action["kind"] == "all":
            _decide_all(listing, place, action)
        desk.applied = action["number"]
    if listing.is_main:
        desk.review.cursor = place.cursor
    desk.saved.save()  # the run that follows may be of another view, which saves nothing


def _turn(listing: Listing, place: _Place, page: int, to_end: bool) -> None:
    rows = listing.rows.index[page * _PAGE_ROWS : (page + 1) * _PAGE_ROWS]
    place.page, place.jumps = page, place.jumps + 1
    place.cursor = int(rows[-1 if to_end else 0]) if len(rows) else None


def _decide(listing: Listing, place: _Place, changes: list[dict[str, Any]]) -> None:
    spared = listing.desk.review.decisions.set(
        [change["id"] for change in changes],
        [_DECISIONS[change["to"]] for change in changes],
        seen=[_DECISIONS[change["from"]] for change in changes],
        by=listing.desk.tab,
    )
    if spared:
        place.notice = f"Left as just decided in another tab: {counted(spared, 'message')}."


def _decide_all(listing: Listing, place: _Place, action: dict[str, Any]) -> None:
    if action["view"] != listing.view:
        place.notice = "The list had changed, so the selection was not decided. Select it again."
        return
    review = listing.desk.review
    with review.lock:
        rows = _undecided(listing).difference(action["except"])
        review.decide(rows, action["choice"], listing.model, listing.threshold, listing.desk.tab)


def _undo(listing: Listing, place: _Place) -> None:
    review, tab = listing.desk.review, listing.desk.tab
    asked, rows = review.decisions.last_step(tab), review.decisions.undo(tab).tolist()
    notice = []
    if len(rows) == 1:
        [row] = rows
        text = (
            "" if _is_hidden(listing, review.labels[row]) else f", {quoted(review.texts[row], 60)},"
        )
        now = DECISION_WORDS.get(review.decisions.values[row], "undecided")
        notice.append(f"Undone: row {row + 1:,}{text} is {now} again.")
    elif rows:
        notice.append(f"Undone for {counted(len(rows), 'message')}.")
    if asked > len(rows):
        notice.append(f"Left as decided in another tab: {counted(asked - len(rows), 'message')}.")
    place.notice = " ".join(notice)
    if rows:
        place.cursor, place.page, place.jumps = rows[0], None, place.jumps + 1


def _undecided(listing: Listing) -> "pd.Index[int]":
    """As of now: the listing is from before any actions that arrived together with this one."""
    scored = listing.rows.index[listing.rows["toxicity"].notna()]
    return scored[np.isnan(listing.desk.review.decisions.values[scored])]


def _is_hidden(listing: Listing, file_label: float) -> bool:
    return listing.hide_rude and file_label == 1


def _row(row: dict[Hashable, Any], listing: Listing) -> dict[str, object]:
    text, score, language = row["text"], row["toxicity"], row["language"]
    if len(text) > _SHOWN_CHARACTERS:
        text = f"{text[:_SHOWN_CHARACTERS]}… ({len(text):,} characters in all)"
    kinds = kinds_shown(listing.desk.review, listing.model, row["id"])
    return {
        "id": row["id"],
        "text": None if _is_hidden(listing, row["file_label"]) else text,
        "language": language_name(language) if language and language != UNDETERMINED else "",
        "score": None if math.isnan(score) else score_text(score, listing.threshold),
        "flagged": score >= listing.threshold,
        "kinds": [{"name": kind_name(kind), "score": score_text(kinds[kind])} for kind in kinds],
        "waiting": row["waiting"],
        "decision": DECISION_WORDS.get(row["decision"]),
        "label": DECISION_WORDS.get(row["file_label"]),
    }
