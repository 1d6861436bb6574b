"""Background work for one visitor. Jobs live in the session, so they outlast reruns and pages."""

from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from core.jobs import Job, JobSlot, Result, Work
from core.progress import Progress

from .display import literal, show_error

_PATIENCE_SECONDS = 0.4  # work that ends sooner is shown at once, without a flash of progress
_POLL_SECONDS = 0.5


def _slot(name: str) -> JobSlot:
    slots: dict[str, JobSlot] = st.session_state.setdefault("job_slots", {})
    return slots.setdefault(name, JobSlot())


def latest(name: str, key: Hashable, work: Work[Result]) -> Result | None:
    """The fullest result so far of the work that `key` stands for. Shows how it is going."""
    job = _slot(name).job_for(key, work)
    if job.running and job.age < _PATIENCE_SECONDS:
        job.wait(_PATIENCE_SECONDS)
    running, result = job.running, job.result
    if running:
        _watch(name, job, result)
    elif job.error or job.cancelled:
        with st.container(horizontal=True, vertical_alignment="center"):
            if job.error:
                show_error(job.error)
            else:
                st.info("Cancelled. Whatever was embedded is kept.", icon=":material/pause:")
            label = "Try again" if job.error else "Resume"
            st.button(label, key=f"retry-{name}", on_click=_slot(name).forget, args=[key])
    return result


def finished(name: str, key: Hashable, work: Callable[[Progress], Result]) -> Result | None:
    """Like `latest`, for work with a single result."""
    return latest(name, key, lambda progress: [work(progress)])


def required(name: str, key: Hashable, work: Callable[[Progress], Result]) -> Result:
    """Like `finished`, but the page goes no further until there is a result."""
    result = finished(name, key, work)
    if result is None:
        st.stop()
    return result


@st.fragment(run_every=_POLL_SECONDS)
def _watch(name: str, job: Job[Any], shown: object) -> None:
    if not job.running or job.result is not shown:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.meter.fraction, literal(job.meter.describe()))
        st.button("Cancel", key=f"cancel-{name}", on_click=job.cancel)
