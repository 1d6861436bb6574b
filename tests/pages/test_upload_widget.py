import pytest
from streamlit.testing.v1 import AppTest

PAGE = """
import streamlit as st

from babelscope.pages.widgets.upload import uploaded_messages

st.session_state.messages = uploaded_messages("day", "A file")
"""


def page_with(content):
    page = AppTest.from_string(PAGE, default_timeout=60).run()
    return page.file_uploader[0].set_value(("day.csv", content.encode(), "text/csv")).run()


def test_an_upload_is_freed_and_can_be_closed_at_once(monkeypatch):
    removed = []
    monkeypatch.setattr(
        "streamlit.runtime.memory_uploaded_file_manager.MemoryUploadedFileManager.remove_file",
        lambda _, session_id, file_id: removed.append(file_id),
    )
    page = page_with("text\nHi\n")
    assert removed == [page.session_state["day-upload"].id]

    page.button(key="day-close").click().run()
    assert page.session_state["messages"] is None
    assert page.file_uploader[0].value is None


@pytest.mark.parametrize("value", ["?", "1.7"])
def test_an_odd_label_is_pointed_out_with_its_row(value):
    page = page_with(f"text,label\na,1\nb,{value}\nc,0\n")
    assert page.session_state["messages"].texts == ["a", "b", "c"]
    assert f"Data row 2 of day.csv has '{value}'" in page.caption[-1].value.replace("\\", "")


def test_good_labels_get_no_note():
    page = page_with("text,label,toxicity\na,1,0.9\nb,0,0.1\n")
    assert page.session_state["messages"].labels.tolist() == [1, 0]
    assert len(page.caption) == 1


def test_a_file_that_stops_its_page_can_be_closed():
    page = AppTest.from_string(f"{PAGE}\nst.stop()", default_timeout=60).run()
    page.file_uploader[0].set_value(("day.json", b'[{"text": ["a"]}]', "text/json")).run()
    assert page.error
    page.button(key="day-close").click().run()
    assert (list(page.error), list(page.button), page.file_uploader[0].value) == ([], [], None)
