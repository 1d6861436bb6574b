"""Download buttons whose file is made at the click, and whose click is never lost.

Streamlit gives such a button a new id at every run of its page, and drops the ids and files that no
page shows whenever anybody's run ends. But a click takes time to arrive, and so does the request
for its file, so both could find nothing. Here they are held for a while before they are dropped.
"""

import functools
import time
from collections.abc import Callable

import streamlit as st
from streamlit import runtime
from streamlit.runtime.media_file_manager import MediaFileManager

_GRACE_SECONDS = 30
_HOLDER = "lately shown"  # passes for one more visitor


def download_button(
    label: str,
    make: Callable[[], bytes | str],
    file_name: str,
    *,
    key: str | None = None,
    help: str | None = None,
) -> None:
    if runtime.exists():
        hold_lately_shown(runtime.get_instance().media_file_mgr)
    st.download_button(
        label, make, file_name, key=key, help=help, icon=":material/download:", on_click="ignore"
    )


@functools.cache
def hold_lately_shown(files: MediaFileManager, seconds: float = _GRACE_SECONDS) -> None:
    """Streamlit has no setting for this, so it rests on the manager's insides, and has a test."""
    sweep, held_until = files.remove_orphaned_files, dict[str, float]()

    def patient_sweep() -> None:
        nonlocal held_until
        with files._lock:
            now, holders = time.monotonic(), files._files_by_session_and_coord
            holders.pop(_HOLDER, None)
            shown = {file for held in holders.values() for file in held.values()}
            orphans = {*files._deferred_callables, *files._file_metadata} - shown
            held_until = {file: held_until.get(file, now + seconds) for file in orphans}
            # Those still shown too, since their page may start a run before the sweep below.
            kept = shown | {file for file, end in held_until.items() if now < end}
            holders[_HOLDER] = {file: file for file in kept}
        sweep()

    files.remove_orphaned_files = patient_sweep  # type: ignore[method-assign]
