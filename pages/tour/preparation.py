"""The tour's background work, and its report. A step that is on disk shows at once."""

import time
from collections.abc import Iterator
from functools import partial

import streamlit as st

from babelscope.core import BabelscopeError
from babelscope.core.progress import Progress
from babelscope.core.runtime import Job
from babelscope.core.tour import (
    STEPS,
    Measured,
    Models,
    Rehearsal,
    Step,
    findings,
    report_name,
    report_page,
)
from babelscope.pages.tour import frame
from babelscope.pages.widgets import display, jobs
from babelscope.pages.widgets.chart import preload_plotly
from babelscope.pages.widgets.downloads import download_button

_JOB = "tour"
_POLL_SECONDS = 1
_DRAWING_SECONDS = 3
_REPORT = "Download report"
_ABOUT_REPORT = (
    "All the findings in one file, which opens offline and prints. It holds nothing you typed."
)
_AWAITED = "report-awaited"


def rehearsal_for(models: Models, wanted: Step) -> Rehearsal:
    rehearsal: Rehearsal | None = st.session_state.get("tour-rehearsal")
    if rehearsal is None or rehearsal.models != models or rehearsal.is_outdated():
        rehearsal = st.session_state["tour-rehearsal"] = Rehearsal(models)
    rehearsal.wanted = wanted
    return rehearsal


def measurements(rehearsal: Rehearsal) -> Measured:
    """The page goes no further until the wanted step has them."""
    step = rehearsal.wanted
    if step in rehearsal.failed:
        _introduce(step)
        display.show_error(BabelscopeError(rehearsal.failed[step]))
        st.button("Try again", on_click=_resume, args=[rehearsal])
        st.stop()
    if step not in rehearsal.ready:
        _introduce(step)
        jobs.latest(_JOB, rehearsal, partial(_paced, rehearsal))
        if step in rehearsal.pending:
            preload_plotly()
            st.stop()
        st.rerun()
    return rehearsal.ready[step]


def carry_on(rehearsal: Rehearsal) -> None:
    """Prepares the other steps, and then the model for whatever the audience calls out."""
    job = jobs.started(_JOB, rehearsal, partial(_paced, rehearsal))
    if job.running and rehearsal.pending:
        _count_ready(rehearsal, job)
    elif missing := [str(n) for n, step in enumerate(STEPS, 1) if step not in rehearsal.ready]:
        st.caption(f"Steps not ready: {', '.join(missing)}", width="content")
        st.button("Resume", key="tour-resume", on_click=_resume, args=[rehearsal])


def report_button(rehearsal: Rehearsal) -> None:
    """It downloads at once if the findings are measured. If not, a dialog waits for them."""
    models = rehearsal.models
    if len(rehearsal.ready) == len(STEPS):
        download_button(
            _REPORT,
            lambda: report_page(models, rehearsal.findings()),
            report_name(models),
            key="report",
            help=_ABOUT_REPORT,
        )
    else:
        # A callback, since the run that the click starts may already take the branch above.
        st.button(_REPORT, help=_ABOUT_REPORT, icon=":material/download:", on_click=_await_report)
    if st.session_state.get(_AWAITED):
        _report_dialog(rehearsal)


def _paced(rehearsal: Rehearsal, progress: Progress) -> Iterator[Step]:
    """Rests once the wanted step is ready. A browser that shares the cores draws it far sooner."""

    def rest() -> None:
        end = time.monotonic() + _DRAWING_SECONDS
        while time.monotonic() < end and rehearsal.wanted not in rehearsal.pending:
            progress("Drawing", 0, 0)
            time.sleep(0.05)

    rest()
    for step in rehearsal.run(progress):
        yield step
        if step == rehearsal.wanted:
            rest()


def _await_report(awaited: bool = True) -> None:
    st.session_state[_AWAITED] = awaited


@st.dialog("The report", on_dismiss=lambda: _await_report(False))
def _report_dialog(rehearsal: Rehearsal) -> None:
    models = rehearsal.models
    if found := jobs.finished("report", rehearsal, lambda progress: findings(models, progress)):
        st.markdown(f"**It is ready.** {_ABOUT_REPORT}")
        download_button("Save the report", lambda: report_page(models, found), report_name(models))
    else:
        st.markdown("Its findings are measured once for each model. You can close this meanwhile.")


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
