"""Choosing a model, and where in it to look."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core import Encoder
from core.model.names import DEFAULT_MODEL, NAMED_MODELS
from core.model.tokens import MIN_TOKENS
from core.model.views import View
from core.progress import Progress

from . import jobs
from .display import literal

MODEL_HELP = (
    "**detector** is XLM-R fine-tuned for rudeness, and **xlm-r** the same model untuned. "
    "You can also type a Hugging Face id or a folder."
)
POOLING_HELP = (
    "How a sentence's tokens become one vector: their **mean**, or **bos**, the marker in front "
    "of the text, which the detector's head reads."
)


def model_picker() -> str:
    return st.selectbox(
        "Model",
        NAMED_MODELS,
        index=list(NAMED_MODELS).index(DEFAULT_MODEL),
        accept_new_options=True,
        help=MODEL_HELP,
        key="model",
        bind="query-params",
    )


def second_model_picker(key: str, default: str | None = None) -> str | None:
    """Each page has its own, so `key` names it in the URL."""
    choices = ["none", *NAMED_MODELS]
    chosen = st.selectbox(
        "Beside",
        choices,
        index=choices.index(default or "none"),
        accept_new_options=True,
        help="A second model to show in the same charts.",
        key=key,
        bind="query-params",
    )
    return None if chosen == "none" else chosen


def load_encoders(*names: str | None) -> list[Encoder]:
    """The page waits here, showing progress, until these models are loaded."""
    wanted = list(dict.fromkeys(filter(None, names)))
    for name in wanted:
        jobs.required(f"model-{name}", name, partial(_load, name))
    # Asking again costs little, and notices a folder whose weights have changed since.
    encoders = [Encoder.load(name) for name in wanted]
    st.sidebar.caption(f":material/memory: Running on: {literal(encoders[0].device)}")
    return encoders


def _load(name: str, progress: Progress) -> str:
    return Encoder.load(name, progress=progress).fingerprint


def pooling_picker() -> str:
    return st.segmented_control(
        "Pooling",
        ["mean", "bos"],
        default="mean",
        required=True,
        help=POOLING_HELP,
        key="pooling",
        bind="query-params",
    )


def layer_picker(views: Sequence[View], default: View, key: str) -> View:
    by_tick = {view.tick: view for view in views}
    tick = st.select_slider(
        "Layer",
        by_tick,
        value=default.tick,
        help="The model rewrites each sentence once a layer. Layer 0 has only looked the words "
        "up; **pooled** is the dense layer on top of the last.",
        key=key,
        bind="query-params",
    )
    return by_tick.get(tick, default)


def token_limit_picker() -> int | None:
    return st.number_input(
        "Token limit",
        min_value=MIN_TOKENS,
        value=None,
        step=8,
        placeholder="The model's own",
        help="Longer texts are cut. A token is a word or a piece of one.",
        key="max_tokens",
        bind="query-params",
    )
