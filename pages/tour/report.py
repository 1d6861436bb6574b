"""The button that writes the report."""

from contextlib import suppress

import streamlit as st

from babelscope.core.errors import BabelscopeError
from babelscope.core.progress import Progress
from babelscope.core.tour import STEPS, Finding, Step, Subject, findings, kept
from babelscope.core.tour.report import report_name, report_page
from babelscope.pages.widgets import jobs, sharing
from babelscope.pages.widgets.downloads import download_button

_LABEL = "Download report"
_HELP = "All the findings in one file, which opens offline and prints. It holds nothing you typed."
_AWAITED = "report-awaited"


def report_button(model: str) -> None:
    """It downloads at once if the findings are measured. If not, a dialog waits for them."""
    sharing.note_visitor()
    toxic_label = st.query_params.get("toxic_label")
    subject = _at_hand(model, toxic_label)
    if subject and all(kept(step, subject) is not None for step in STEPS):
        download_button(
            _LABEL,
            lambda: report_page(subject, findings(subject)),
            report_name(model),
            key="report",
            help=_HELP,
        )
    else:
        # A callback, since the run that the click starts may already take the branch above.
        st.button(_LABEL, help=_HELP, icon=":material/download:", on_click=_start_waiting)
    if st.session_state.get(_AWAITED):
        _await_report(model, toxic_label)


def _at_hand(model: str, toxic_label: str | None) -> Subject | None:
    with suppress(BabelscopeError):  # the page itself says what is wrong with the model
        return Subject.at_hand(model, toxic_label=toxic_label)
    return None


def _start_waiting() -> None:
    st.session_state[_AWAITED] = True


def _stop_waiting() -> None:
    st.session_state.pop(_AWAITED, None)


@st.dialog("The report", on_dismiss=_stop_waiting)
def _await_report(model: str, toxic_label: str | None) -> None:
    def measure(progress: Progress) -> tuple[Subject, dict[Step, Finding]]:
        subject = Subject.of(model, toxic_label=toxic_label, progress=progress)
        return subject, findings(subject, progress)

    # A name is not enough: a folder may be trained into again.
    key = _at_hand(model, toxic_label) or (model, toxic_label)
    if measured := jobs.finished("report", key, measure):
        st.markdown(f"**It is ready.** {_HELP}")
        download_button("Save the report", lambda: report_page(*measured), report_name(model))
    else:
        st.markdown("Its findings are measured once for each model. You can close this meanwhile.")
