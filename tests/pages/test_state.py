"""A control shows the value that was used, and a page is found as it was left."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from tests.pages.steps import answer, open_page, open_tab, type_in

CONTROLS = """
import streamlit as st
from babelscope.pages.widgets import state
top = st.session_state.setdefault("top", 9)
state.open_page(st.session_state.get("page", "first"))
st.session_state["used"] = (
    state.choice(st.select_slider, "Layer", range(top + 1), "layer", top),
    state.number(st.slider, "N", 1, top, "n", 2),
    state.choices(st.multiselect, "Some", range(top + 1), "some", [0]),
    state.optional_number("Limit", 4, "limit"),
)
"""


def controls(**link):
    page = AppTest.from_string(CONTROLS, default_timeout=60)
    page.query_params.update(link)
    return page.run()


def used(page, /, **changes):
    for key, value in changes.items():
        page.session_state[key] = value
    layer, n, some, limit = values = page.run().session_state["used"]
    assert not page.exception
    assert (page.select_slider[0].value, page.slider[0].value) == (str(layer), n)
    assert (page.multiselect[0].value, page.number_input[0].value) == (list(map(str, some)), limit)
    return values


@pytest.mark.parametrize(
    ("link", "values"),
    [
        ({"layer": "3", "n": "5", "some": ["2", "1"], "limit": "16"}, (3, 5, [2, 1], 16)),
        ({"layer": "12", "n": "60", "some": ["2", "2", "70"], "limit": "1"}, (9, 9, [2], 4)),
        ({"layer": "x", "n": "many", "some": "none", "limit": "1.5"}, (9, 2, [0], None)),
        ({"layer": "", "n": "", "some": "", "limit": ""}, (9, 2, [], None)),
    ],
)
def test_a_link_sets_what_it_can(link, values):
    assert used(controls(**link)) == values


def test_controls_follow_their_options_bounds_and_defaults():
    page = controls()
    assert used(page, top=8) == (8, 2, [0], None)
    page.select_slider[0].set_value("6")
    page.slider[0].set_value(7)
    page.multiselect[0].set_value(["1", "7"])
    assert used(page, top=7) == (6, 7, [1, 7], None)
    assert used(page, top=5) == (5, 5, [1], None)


def test_each_page_keeps_its_own_settings():
    page = controls()
    page.slider[0].set_value(7)
    page.number_input[0].set_value(8)
    assert used(page) == (9, 7, [0], 8)
    assert used(page, page="second") == (9, 2, [0], None)
    assert used(page, page="first") == (9, 7, [0], 8)


def settings(page):
    return parse_qs(urlsplit(page.url).query)


def test_back_the_menu_and_a_reload_find_compare_as_it_was_left(page, visit, tiny_classifier):
    visit("retrieval", samples=10, partners="French")
    expect(answer(page)).to_contain_text("guessing")
    open_page(page, "Compare")
    page.get_by_text("Negation", exact=True).click()
    expect(page.locator(".legendtext").filter(has_text="Das Konzert").first).to_be_visible()
    type_in(page, "good morning", "bonjour")
    page.get_by_role("radio", name="bos").click()
    page.get_by_role("slider", name="Layer").press("Home")
    expect(answer(page)).to_contain_text("layer 0")
    open_tab(page, "All pairs")
    expect(page.locator(".st-key-cosine-matrix")).to_be_visible()
    page.wait_for_url(lambda url: "compare_tab" in url)
    left, entries = settings(page), page.evaluate("history.length")

    def is_as_left():
        expect(page.locator(".st-key-cosine-matrix")).to_be_visible()
        expect(answer(page)).to_contain_text("layer 0")
        expect(page.get_by_role("radio", name="bos")).to_be_checked()
        expect(page.get_by_role("radio", name="Negation")).to_be_checked()
        page.wait_for_url(lambda _: settings(page) == left)

    open_page(page, "Retrieval")
    expect(page.get_by_label("Model", exact=True)).to_have_value(str(tiny_classifier))
    page.wait_for_url(lambda url: "retrieval?model=" in url and "samples=10" in url)
    assert page.evaluate("history.length") == entries + 1
    page.go_back()
    is_as_left()
    expect(page.locator("textarea")).to_have_value("good morning\nbonjour")

    page.go_forward()
    expect(page.get_by_role("heading", name="Retrieval")).to_be_visible()
    open_page(page, "Compare")
    is_as_left()
    page.reload()
    is_as_left()
