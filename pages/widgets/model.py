"""Choosing a model, and where in it to look."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from babelscope.core import BabelscopeError, Encoder
from babelscope.core.model import shelf
from babelscope.core.model.names import NAMED_MODELS, NO_MODEL
from babelscope.core.model.tokens import MIN_TOKENS
from babelscope.core.model.views import POOLED_TICK, View
from babelscope.core.progress import Progress
from babelscope.pages.widgets import jobs, sharing
from babelscope.pages.widgets.display import explained, literal

MODEL_HELP = explained("detector", "XLM-R")


def model_picker() -> str:
    return _picker("Model", MODEL_HELP, "model")


def second_model_picker(key: str, default: str | None = None) -> str | None:
    """Each page has its own, so `key` names it in the URL."""
    chosen = _picker("Beside", "A second model for the same charts.", key, [NO_MODEL], default)
    return None if chosen == NO_MODEL else chosen


def _picker(
    label: str, purpose: str, key: str, extra: Sequence[str] = (), default: str | None = None
) -> str:
    offered = sharing.offered_models()
    choices = [*extra, *(offered or NAMED_MODELS)]
    if offered and st.query_params.get(key, choices[0]) not in choices:
        st.toast("The link names a model that this server does not offer.", duration="long")
    chosen = st.selectbox(
        label,
        choices,
        index=choices.index(default) if default in choices else 0,
        accept_new_options=not offered,
        help=purpose if offered else f"{purpose}\n\nOr type a Hugging Face id or a folder.",
        key=key,
        bind="query-params",
    )
    return chosen or choices[0]


def load_encoders(*names: str | None) -> list[Encoder]:
    """The page waits here, showing progress, until these models are loaded."""
    wanted, offered = list(dict.fromkeys(filter(None, names))), sharing.offered_models()
    if offered and not set(wanted) <= set(offered):
        raise BabelscopeError(
            f"This server does not offer that model. Choose one of: {', '.join(offered)}."
        )
    for name in wanted:
        if not shelf.is_loaded(name):
            jobs.required(f"model-{name}", name, partial(_load, name))
    encoders = [Encoder.load(name) for name in wanted]
    for name in wanted:
        jobs.forget(f"model-{name}", name)  # it may have to make room, and be loaded again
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
        help=explained("pooling", "mean", "bos", "token", "vector"),
        key="pooling",
        bind="query-params",
    )


def layer_picker(views: Sequence[View], default: View, key: str) -> View:
    by_tick = {view.tick: view for view in views}
    tick = st.select_slider(
        "Layer",
        by_tick,
        value=default.tick,
        help=explained("layer", *["pooled"] * (POOLED_TICK in by_tick)),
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
        help=explained("token", then="Longer texts are cut."),
        key="max_tokens",
        bind="query-params",
    )
