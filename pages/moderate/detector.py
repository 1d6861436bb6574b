"""What every view of the Moderate page shares: the detector, the threshold and one toggle."""

from collections.abc import Callable

import streamlit as st

from babelscope.core import Detector
from babelscope.core.toxicity.labels import AmbiguousLabelsError
from babelscope.pages.widgets import display, model

_THRESHOLD = "threshold"


def load_detector(name: str) -> Detector:
    """The page waits here until the model is loaded and its rude label is known."""
    model.load_encoders(name)
    try:
        return Detector.load(name)
    except AmbiguousLabelsError as error:
        label = st.selectbox(
            "Which of this model's labels means rude?",
            error.labels,
            index=None,
            key="toxic_label",
            bind="query-params",
        )
    if label is None:
        st.stop()
    return Detector.load(name, toxic_label=label)


def threshold_slider(detector: Detector) -> float:
    # A slider that was left at one model's own threshold moves to the next model's.
    before = st.session_state.get("own-threshold", detector.threshold)
    if before != detector.threshold and st.session_state.get(_THRESHOLD) == before:
        set_threshold(detector.threshold)
    st.session_state["own-threshold"] = detector.threshold
    return st.slider(
        "Threshold",
        0.0,
        1.0,
        float(detector.threshold),
        0.01,
        format="%.3g",
        help=display.explained(
            "threshold",
            "score",
            then="Lower it to miss less; raise it for fewer false alarms. "
            f"This model's own is {detector.threshold:g}.",
        ),
        key=_THRESHOLD,
        bind="query-params",
    )


def offensive_toggle(on_change: Callable[[], None] | None = None) -> bool:
    return st.sidebar.toggle(
        "Show offensive examples", key="offensive", persist_state="session", on_change=on_change
    )


def set_threshold(value: float) -> None:
    """Moves the slider, also to a value between its steps. For use as a widget's callback."""
    st.session_state[_THRESHOLD] = min(max(float(value), 0.0), 1.0)
