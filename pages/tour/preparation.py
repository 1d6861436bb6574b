"""The tour's background work. A step that is on disk shows at once, and loads no model first."""

import streamlit as st

from babelscope.core.errors import BabelscopeError
from babelscope.core.runtime.jobs import Job
from babelscope.core.tour import STEPS, Step, Subject
from babelscope.core.tour.finding import Tables
from babelscope.core.tour.rehearsal import Rehearsal
from babelscope.pages.tour import frame
from babelscope.pages.widgets import display, jobs

_JOB = "tour"
_POLL_SECONDS = 1


def rehearsal_for(name: str, wanted: Step) -> Rehearsal:
    """The page waits here only for a download."""
    label = st.query_params.get("toxic_label")
    if (subject := Subject.at_hand(name, toxic_label=label)) is None:
        with (waiting := st.empty()).container():
            _introduce(wanted)
            subject = jobs.required(
                "tour-download",
                (name, label),
                lambda progress: Subject.of(name, toxic_label=label, progress=progress),
            )
        waiting.empty()
    rehearsal: Rehearsal | None = st.session_state.get("tour-rehearsal")
    if rehearsal is None or rehearsal.subject != subject:
        rehearsal = st.session_state["tour-rehearsal"] = Rehearsal(subject)
    rehearsal.wanted = wanted
    return rehearsal


def measurements(rehearsal: Rehearsal) -> Tables:
    """The page goes no further until the wanted step has them."""
    step = rehearsal.wanted
    if step in rehearsal.failed:
        _introduce(step)
        display.show_error(BabelscopeError(rehearsal.failed[step]))
        st.button("Try again", on_click=_resume, args=[rehearsal])
        st.stop()
    if step not in rehearsal.ready:
        _introduce(step)
        jobs.latest(_JOB, rehearsal, rehearsal.run)
        if step in rehearsal.pending:
            st.stop()
        st.rerun()
    return rehearsal.ready[step]


def carry_on(rehearsal: Rehearsal) -> None:
    """Prepares the other steps, and then the model for whatever the audience calls out."""
    job = jobs.started(_JOB, rehearsal, rehearsal.run)
    if job.running and rehearsal.pending:
        _count_ready(rehearsal, job)
    elif missing := [str(n) for n, step in enumerate(STEPS, 1) if step not in rehearsal.ready]:
        st.caption(f"Steps not ready: {', '.join(missing)}", width="content")
        st.button("Resume", key="tour-resume", on_click=_resume, args=[rehearsal])


def _resume(rehearsal: Rehearsal) -> None:
    jobs.forget(_JOB, rehearsal)
    rehearsal.failed.clear()


@st.fragment(run_every=_POLL_SECONDS)
def _count_ready(rehearsal: Rehearsal, job: Job[Step]) -> None:
    if not (job.running and rehearsal.pending):
        st.rerun()
    st.caption(f"Preparing the other steps: {len(rehearsal.ready)} of {len(STEPS)} ready")


def _introduce(step: Step) -> None:
    """Something to read meanwhile, which claims nothing that has yet to be measured."""
    st.title(step.question, anchor=False)
    frame.introduction()
    st.caption("Each step is measured on this machine and then kept, so only a first visit waits.")
