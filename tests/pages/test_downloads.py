"""A click on a download button arrives after its page has started to run again."""

import pytest
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileStorageError
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from babelscope.pages.widgets.downloads import hold_lately_shown


def shown_button(seconds):
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    hold_lately_shown(files, seconds)
    return files, files.add_deferred(lambda: b"a,b", "text/csv", "its place")


def rerun(files, times=3):
    for _ in range(times):
        files.clear_session_refs()
        files.remove_orphaned_files()


def fetched(files, address):
    return files.read_file(address.removeprefix("/media/").removesuffix(".csv"))


def test_the_click_and_its_file_outlast_reruns():
    files, button = shown_button(seconds=3600)
    rerun(files)
    address = files.execute_deferred(button)
    rerun(files)
    assert fetched(files, address).content == b"a,b"


def test_neither_is_held_for_ever():
    files, button = shown_button(seconds=0)
    address = files.execute_deferred(button)
    rerun(files)
    assert fetched(files, address) is None
    with pytest.raises(MediaFileStorageError, match="not found"):
        files.execute_deferred(button)
