"""What stands around every step of the tour: the way forward, back, and out to the full pages."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from babelscope.core.model.names import SCORING_MODEL
from babelscope.core.tour import STEPS, Step, scoring
from babelscope.core.tour.finding import Tables
from babelscope.pages.tour.report import report_button
from babelscope.pages.widgets import model, sharing, state

_PAGES = Path(__file__).resolve().parents[1]
_PAGE_NAMES = {"map": "Language map"}


def current_step() -> Step:
    """The one that the URL names, or else the first."""
    return next((step for step in STEPS if step.slug == st.query_params.get("step")), STEPS[0])


def introduction() -> None:
    with st.container(key="tour-introduction"):
        st.markdown(
            f"Five minutes, {len(STEPS)} steps: a look inside a model that reads many languages, "
            "following Bumble Tech's article on moderating chat."
        )


def top_bar(current: Step) -> str:
    """Gives the name of the chosen model."""
    with st.container(key="tour-top", horizontal=True, vertical_alignment="center", gap="xsmall"):
        for number, step in enumerate(STEPS, 1):
            look = "secondary" if step == current else "tertiary"
            _button_to(step, f"**{number}** {step.title}", key=f"tour-to-{step.slug}", type=look)
        st.space("stretch")
        with st.popover("Model", icon=":material/tune:", type="tertiary"):
            name = model.scoring_model()
            _offer_to_drop_label(name)
        report_button(name)
    return name


def bottom_bar(footer: DeltaGenerator, current: Step) -> DeltaGenerator:
    """Drawn before the step is ready, so that nobody is stuck on it. Gives the room in between."""
    place = STEPS.index(current)
    earlier = STEPS[place - 1] if place else None
    later = STEPS[place + 1] if current != STEPS[-1] else None
    with footer.container(horizontal=True, vertical_alignment="center"):
        _button_to(earlier, "Back", key="tour-back", shortcut="Left")
        st.space("stretch")
        between = st.container(horizontal=True, vertical_alignment="center", width="content")
        if later:
            label = f"Next: {later.title}"
            _button_to(later, label, key="tour-next", shortcut="Right", type="primary")
        else:
            _button_to(STEPS[0], "Start again", key="tour-again")
    # Hidden, and there for the keys that a presenter's remote control sends.
    with footer.container(key="tour-remote"):
        _button_to(earlier, "Page up", shortcut="PageUp")
        _button_to(later, "Page down", shortcut="PageDown")
    return between


def link_onward(step: Step, name: str, view: Mapping[str, str]) -> None:
    chosen = {"model": name, "toxic_label": st.query_params.get("toxic_label")}
    st.page_link(
        _PAGES / step.page / "page.py",
        label=f"Go further on the {_PAGE_NAMES.get(step.page, step.page.capitalize())} page",
        query_params={key: value for key, value in (chosen | dict(view)).items() if value},
    )


def offer_way_on(tables: Tables) -> None:
    """For a step that this model cannot show."""
    if labels := scoring.unclear_labels(tables):
        st.selectbox(
            "Which of this model's labels means rude?",
            labels,
            index=None,
            help="You can choose again under **Model**.",
            key="tour-label",
            on_change=lambda: st.query_params.update(toxic_label=st.session_state["tour-label"]),
        )
    elif SCORING_MODEL in (sharing.offered_models() or [SCORING_MODEL]):
        st.button(
            "Show the detector instead",
            on_click=lambda: state.choose("model", SCORING_MODEL),
        )


def _offer_to_drop_label(name: str) -> None:
    """It is dropped unasked when the model changes, since it was one of the last model's."""
    earlier, st.session_state["tour-model"] = st.session_state.get("tour-model", name), name
    if "toxic_label" not in st.query_params:
        return
    if earlier != name:
        _drop_label()
    else:
        st.button("Choose the rude label again", on_click=_drop_label)


def _drop_label() -> None:
    st.query_params.pop("toxic_label", None)


def _button_to(step: Step | None, label: str, **looks: Any) -> None:
    def go() -> None:
        if step:
            st.query_params["step"] = step.slug

    st.button(label, on_click=go, disabled=step is None, **looks)
