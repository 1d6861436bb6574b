"""Check a message: its score and kinds, what they mean, how it was read, the words behind it."""

import html
from collections.abc import Callable
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from babelscope.core import Detector, LanguageDetector
from babelscope.core.toxicity import (
    KIND_THRESHOLD,
    OPENING,
    WORTH_EXPLAINING,
    Check,
    Highlight,
    Span,
    examples,
    find_highlights,
    kind_name,
    language_note,
    score_meaning,
    score_scale,
    score_text,
    verdict,
)
from babelscope.core.wording import quoted
from babelscope.pages.moderate import versions
from babelscope.pages.moderate.controls import MOST_CHARACTERS, TOO_LONG, offensive_toggle
from babelscope.pages.widgets import display, jobs
from babelscope.pages.widgets.chart import footnote_for, show_chart

_MESSAGE = "message-text"
_LEGEND = '<mark class="main">main cause</mark> <mark>lesser</mark>'


def show(detector: Detector, threshold: float) -> None:
    st.html(Path(__file__).with_suffix(".css"))
    asking, answering = st.columns([2, 3], gap="medium")
    with asking:
        message, offensive = _ask()
    with answering:
        if not message:
            st.info("Type a message to have it scored.")
        elif len(message) > MOST_CHARACTERS:
            st.info(TOO_LONG)
        else:
            _answer(detector, threshold, message)
    versions.show(detector, threshold, offensive)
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
    colour = "red" if check.score >= threshold else "green"
    answer = verdict(check.score, threshold, f":{colour}[**{{}}**]")
    display.answer(f"{answer}  \n{score_meaning(detector, check.score)}")
    show_chart(
        score_scale(check.score, threshold),
        "score",
        "The message's score beside the threshold",
        footnote=f"{footnote_for([detector.name])} Message: \u2068{quoted(message, 200)}\u2069",
    )
    text, about = st.empty(), st.container(gap="xsmall")
    _text(text, check, None)
    with about:
        _kinds(check.kinds)
        _language(detector, check)
        if check.reading.disguises:
            _undecoded(detector, check, threshold)
        if check.score >= min(WORTH_EXPLAINING, threshold):
            found = jobs.finished(
                "highlights", key, lambda progress: find_highlights(detector, check, progress)
            )
            _text(text, check, found)


def _kinds(kinds: dict[str, float]) -> None:
    bars = "".join(
        f'<label class="{"likely" if score >= KIND_THRESHOLD else ""}">'
        f"<span>{html.escape(kind_name(kind))}</span><b>{score_text(score)}</b>"
        f'<progress value="{score}"></progress></label>'
        for kind, score in kinds.items()
    )
    if bars:
        st.html(f'<div class="kinds" role="group" aria-label="Kinds of abuse">{bars}</div>')


def _language(detector: Detector, check: Check) -> None:
    passage = check.reading.text[slice(*check.worst)]
    found = jobs.finished(
        "message-language",
        passage,
        lambda progress: LanguageDetector.load(progress=progress).detect([passage]),
    )
    if found is not None:
        note, unmeasured = language_note(
            detector, found["language"].iloc[0], found["confidence"].iloc[0]
        )
        if unmeasured:
            st.warning(note, icon=":material/warning:")
        else:
            st.caption(f":material/translate: {note}")


def _undecoded(detector: Detector, check: Check, threshold: float) -> None:
    typed = check.reading.typed[slice(*check.reading.typed_span(check.worst))]
    scores = jobs.finished(
        "score-as-typed",
        (detector.fingerprint, typed),
        lambda progress: detector.score([typed], as_typed=True, progress=progress),
    )
    if scores is not None:
        st.caption(
            f":material/visibility: Saw through {', '.join(check.reading.disguises)}. "
            f"Taken as typed, it would score {score_text(scores[0], threshold)}."
        )


def _text(place: DeltaGenerator, check: Check, found: list[Highlight] | None) -> None:
    """`found` is None until the highlights are ready, and for a message with no need of them."""
    reading = check.reading
    changed = reading.text != reading.typed
    title = "As typed" if changed else "The message"
    if check.long:
        title = "The worst passage of this long message"
    legend = "" if found is None else _LEGEND if found else "no single word stands out"
    parts = [
        f"<small>{title}<span>{legend}</span></small>",
        _marked(reading.typed, reading.typed_span, check, found or []),
    ]
    if changed:
        parts += ["<small>As read</small>", _marked(reading.text, lambda s: s, check, found or [])]
    place.html(f'<div class="checked">{"".join(parts)}</div>')


def _marked(text: str, locate: Callable[[Span], Span], check: Check, found: list[Highlight]) -> str:
    done, last = locate(check.worst) if check.long else (0, len(text))
    parts = ["… " if done else ""]
    for highlight in found:
        start, end = locate(highlight.span)
        if start >= done:  # words read out of one emoji share its place
            kind = ' class="main"' if highlight.main else ""
            parts += [
                html.escape(text[done:start]),
                f"<mark{kind}>{html.escape(text[start:end])}</mark>",
            ]
            done = end
    parts += [html.escape(text[done:last]), " …" if last < len(text) else ""]
    return f'<p dir="auto">{"".join(parts)}</p>'.replace("\n", "<br>")
