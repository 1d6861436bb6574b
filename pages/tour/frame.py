"""What stands around every step of the tour: the way forward, back, and out to the full pages."""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from babelscope.core.tour import STEPS, Finding, Measured, Models, Step, Tables, unclear_labels
from babelscope.pages.tour import trials
from babelscope.pages.widgets import model, state

_HERE = Path(__file__).resolve()
_PAGE_NAMES = {"map": "Language map"}
_LABEL = "toxic_label"


def current_step() -> Step:
    """The one that the URL names, or else the first."""
    return next((step for step in STEPS if step.slug == st.query_params.get("step")), STEPS[0])


def top_bar(current: Step) -> DeltaGenerator:
    """Gives the bar, which has room at its right."""
    st.html(_HERE.with_suffix(".css"))
    bar = st.container(key="tour-top", horizontal=True, vertical_alignment="center", gap="xsmall")
    for number, step in enumerate(STEPS, 1):
        bar.button(
            f"**{number}** {step.title}",
            key=f"tour-to-{step.slug}",
            type="secondary" if step == current else "tertiary",
            on_click=_go_to,
            args=[step],
        )
    bar.space("stretch")
    return bar


def chosen_models() -> Models:
    with st.popover("Model", icon=":material/tune:", type="tertiary"):
        name = model.one_model_or_both()
        # A label is one of its model's own, so it goes when that does.
        if st.session_state.get("tour-model", name) != name:
            state.choose(_LABEL, None)
        st.session_state["tour-model"] = name
        if label := state.setting(_LABEL):
            st.button("Choose the rude label again", on_click=state.choose, args=[_LABEL, None])
    return Models.of(name, label)


def introduction() -> None:
    _aside(
        f"Five minutes, {len(STEPS)} steps: a look inside models that read many languages, "
        "following Bumble Tech's article on moderating chat."
    )


def note_change_of_model(measured: Measured) -> None:
    _aside(
        f"Until the last step, the model is {measured.subject.phrase}: not the one that just "
        "scored, but one built like the article's."
    )


def bottom_bar(current: Step) -> DeltaGenerator:
    """Drawn before the step is ready, so that nobody is stuck on it. Gives the room in between."""
    with st.container(key="tour-footer", horizontal=True, vertical_alignment="center"):
        st.button(
            "Back",
            key="tour-back",
            shortcut="Left",
            disabled=current == STEPS[0],
            on_click=_move,
            args=[-1],
        )
        keys = _HERE.with_suffix(".js").read_text("utf-8")
        st.components.v2.component("tour_keys", js=keys)(width="content")
        st.space("stretch")
        between = st.container(horizontal=True, vertical_alignment="center", width="content")
        if current == STEPS[-1]:
            st.button("Start again", key="tour-again", on_click=_start_again)
        else:
            st.button(
                f"Next: {STEPS[STEPS.index(current) + 1].title}",
                key="tour-next",
                shortcut="Right",
                type="primary",
                on_click=_move,
                args=[1],
            )
    return between


def link_onward(step: Step, finding: Finding) -> None:
    chosen = {"model": finding.subject.model, _LABEL: finding.subject.toxic_label}
    st.page_link(
        _HERE.parents[1] / step.page / "page.py",
        label=f"Go further on the {_PAGE_NAMES.get(step.page, step.page.capitalize())} page",
        query_params={key: value for key, value in {**chosen, **finding.link}.items() if value},
    )


def offer_way_on(tables: Tables) -> None:
    """For a step that this model cannot show."""
    if labels := unclear_labels(tables):
        st.selectbox(
            "Which of this model's labels means rude?",
            labels,
            index=None,
            help="You can choose again under **Model**.",
            key="tour-label",
            on_change=lambda: state.choose(_LABEL, st.session_state["tour-label"]),
        )
    elif model.offers_both():
        st.button("Show the detector instead", on_click=state.choose, args=["model", model.BOTH])


def _aside(markdown: str) -> None:
    st.container(key="tour-aside").markdown(markdown)


def _go_to(step: Step) -> None:
    st.query_params["step"] = step.slug  # unlike a setting, it is an entry in the history


def _move(steps: int) -> None:
    place = STEPS.index(current_step()) + steps
    if place in range(len(STEPS)):
        _go_to(STEPS[place])


def _start_again() -> None:
    trials.forget()
    _go_to(STEPS[0])
