"""Chat preview: one conversation on both people's screens, with flagged messages covered."""

import html
from pathlib import Path

import streamlit as st

from babelscope.core import Detector
from babelscope.core.progress import Progress
from babelscope.core.review import PEOPLE, ChatMessage, Delivery, chat_headline, example_chat
from babelscope.core.toxicity import score_text
from babelscope.pages.moderate.controls import MOST_CHARACTERS, TOO_LONG, offensive_toggle
from babelscope.pages.widgets import display, jobs

_SCREEN_PIXELS = 300
_SEEN_BY_SENDER = {
    Delivery.WAITING: "being checked",
    Delivery.PLAIN: "delivered",
    Delivery.COVERED: "delivered covered",
    Delivery.OPENED: "delivered covered",
    Delivery.ACCEPTED: "delivered covered",
    Delivery.REPORTED: "reported",
}


def show(detector: Detector, threshold: float) -> None:
    st.html(Path(__file__).with_suffix(".css"))
    messages: list[ChatMessage] = st.session_state.setdefault("chat", example_chat())
    answer, screens, below = st.container(), st.columns(2, gap="medium"), st.container()
    offensive = offensive_toggle()
    st.sidebar.button("Clear the conversation", icon=":material/delete:", on_click=messages.clear)
    with below:
        _score(messages, detector)
        display.terms("score", "threshold")
    with answer:
        display.answer(chat_headline(messages, detector.fingerprint, threshold))

    for person, screen in zip(PEOPLE, screens, strict=True):
        with screen, st.container(key=f"screen-{person}"):
            st.markdown(f":material/smartphone: **Person {person}'s screen**")
            with st.container(
                height=_SCREEN_PIXELS, autoscroll=True, gap="xsmall", key=f"messages-{person}"
            ):
                for number, message in enumerate(messages):
                    delivery = message.delivery(detector.fingerprint, threshold)
                    hidden = message.offensive_example and not (offensive or message.opened)
                    if message.sender == person:
                        score = message.scores.get(detector.fingerprint)
                        _sent(message, delivery, hidden, score, threshold)
                    else:
                        _received(message, delivery, hidden, number)
            key = f"chat-{person}"
            st.chat_input(
                f"Write as person {person}", key=key, on_submit=_send, args=[messages, person]
            )


def _send(messages: list[ChatMessage], person: str) -> None:
    text = (st.session_state[f"chat-{person}"] or "").strip()
    if len(text) > MOST_CHARACTERS:
        st.session_state[f"chat-{person}"] = text  # back into the box
        st.toast(TOO_LONG, duration="long")
    elif text:
        messages.append(ChatMessage(person, text))


def _score(messages: list[ChatMessage], detector: Detector) -> None:
    """Each message is scored once for each model, so the threshold moves without it."""
    waiting = tuple(message for message in messages if detector.fingerprint not in message.scores)

    def work(progress: Progress) -> int:
        scores = detector.score([message.text for message in waiting], progress=progress)
        for message, score in zip(waiting, scores, strict=True):
            message.scores[detector.fingerprint] = score
        return len(waiting)

    if waiting:
        jobs.finished("chat", (detector.fingerprint, waiting), work)


def _sent(
    message: ChatMessage, delivery: Delivery, hidden: bool, score: float | None, threshold: float
) -> None:
    note = _SEEN_BY_SENDER[delivery]
    if score is not None and score >= 0:  # NaN, if there was nothing in it to read
        note = f"score {score_text(score, threshold)} · {note}"
    _bubble(message, "sent", hidden, note)


def _received(message: ChatMessage, delivery: Delivery, hidden: bool, number: int) -> None:
    if delivery is Delivery.WAITING:
        return
    if delivery is Delivery.PLAIN:
        _bubble(message, "received", hidden)
        return
    with st.container(key=f"cover-{number}", gap="xsmall"):
        if delivery in (Delivery.OPENED, Delivery.ACCEPTED):
            _bubble(message, "received", hidden=False)
        else:
            why = "You reported it." if delivery is Delivery.REPORTED else "It may be hurtful."
            st.markdown(f":material/visibility_off: **This message is covered.** {why}")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if delivery in (Delivery.REPORTED, Delivery.ACCEPTED):
                said = "bothers" if message.bothers else "does not bother"
                st.caption(f"You said that it {said} you.", width="content")
                answers: dict[str, bool | None] = {"Change": None}
            else:
                st.markdown("Does this message bother you?", width="content")
                answers = {"Yes": True, "No": False}
            for label, bothers in answers.items():
                key = f"{label}-{number}"
                st.button(label, key, on_click=message.answer, args=[bothers], size="small")
            if delivery is Delivery.COVERED:
                st.button("Show it", f"show-{number}", on_click=message.open, size="small")


def _bubble(message: ChatMessage, side: str, hidden: bool, note: str = "") -> None:
    text = "<i>Offensive example, hidden</i>" if hidden else html.escape(message.text)
    text = text.replace("\n", "<br>")
    small = f"<small>{note}</small>" if note else ""
    st.html(f'<div class="bubble {side}"><p dir="auto">{text}</p>{small}</div>')
