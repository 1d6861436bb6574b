"""A review outlasts a reload, a cut connection and a killed server, and is its maker's alone."""

import re
import sqlite3
import stat
from contextlib import ExitStack, closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.pages.steps import answer, button, downloaded, open_tab

QUEUE = "moderate?desk=Work+a+queue"
KEEP_SOCKET = """window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); window.socket = this; }
}"""


@pytest.fixture(scope="module")
def server(serve, tiny_detector, tiny_classifier, tmp_path_factory):
    """It forgets a session as soon as the connection breaks."""
    folder = tmp_path_factory.mktemp("saved")
    server = SimpleNamespace(data=folder / "data", address="http://localhost:0")
    with ExitStack() as running:

        def restart():
            running.close()
            log = running.enter_context((folder / "log").open("w"))
            started = serve(
                port=urlsplit(server.address).port,
                stdout=log,
                BABELSCOPE_DATA=str(server.data),
                BABELSCOPE_SAVE_REVIEWS="",
                BABELSCOPE_TOKEN="",
                BABELSCOPE_MODELS=f"tiny={tiny_detector},other={tiny_classifier}",
                STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="0",
            )
            server.address, _ = running.enter_context(started)
            server.token = re.search(r"token=\S+", (folder / "log").read_text())[0]

        server.restart = restart
        restart()
        yield server


@pytest.fixture
def new_browser(browser, server):
    with ExitStack() as opened:

        def start():
            context = opened.enter_context(browser.new_context(base_url=server.address))
            context.set_default_timeout(120_000)
            context.add_init_script(KEEP_SOCKET)
            return context.new_page()

        yield start


def rows(page):
    return page.get_by_role("list", name="Messages").get_by_role("listitem")


def current(page):
    return page.locator(".row[aria-current] .text")


def saved(page, decided):
    expect(answer(page)).to_contain_text(f"You have decided {decided},")
    expect(page.locator(".queue .saved")).to_have_text("Saved")


def upload(page, file, count):
    texts = [f"{file.stem} number {n}" for n in range(count)]
    pd.DataFrame({"text": texts, "reply": "Thanks", "lang": "de"}).to_csv(file, index=False)
    expect(rows(page).first).to_be_visible()
    page.locator("input[type=file]").set_input_files(file)
    expect(answer(page)).to_contain_text(f"of {count} messages are flagged")
    expect(rows(page).first).to_contain_text(file.stem)


def test_the_owners_review_comes_back_at_the_same_row(server, new_browser, tmp_path):
    page = new_browser()
    page.goto(f"moderate?threshold=0.24&{server.token}")
    assert "token" not in page.url
    open_tab(page, "Work a queue")
    expect(answer(page)).to_contain_text("of 23 messages are flagged at 0.24")
    page.get_by_role("slider", name="Threshold").press("ArrowRight")
    expect(answer(page)).to_contain_text("flagged at 0.25")
    upload(page, tmp_path / "monday.csv", 120)
    rows(page).nth(47).locator(".text").click()
    page.keyboard.type("ynyny")  # over the end of the page
    saved(page, 5)
    expect(rows(page).nth(2)).to_have_attribute("aria-current", "true")

    page.route("**/_stcore/health", lambda route: route.abort())
    page.evaluate("socket.close()")
    current(page).click()
    page.keyboard.type("y")
    expect(rows(page).nth(2)).to_contain_text("Saving…")
    page.unroute("**/_stcore/health")
    saved(page, 6)
    expect(rows(page).nth(3)).to_have_attribute("aria-current", "true")
    row, before = current(page).inner_text(), downloaded(page, "Export CSV")
    expect(answer(page)).to_contain_text("flagged at 0.25")

    page.reload()
    saved(page, 6)
    expect(current(page)).to_have_text(row)
    expect(current(page)).to_be_in_viewport()

    server.restart()
    other = new_browser()
    other.goto(f"{QUEUE}&{server.token}")
    saved(other, 6)
    expect(answer(other)).to_contain_text("flagged at 0.25")
    expect(current(other)).to_have_text(row)
    pd.testing.assert_frame_equal(downloaded(other, "Export CSV"), before)

    current(page).click()  # the first browser is still the owner's, with no new link
    page.keyboard.type("n")
    saved(other, 7)
    current(other).click()
    other.keyboard.type("jyu")
    expect(other.locator(".notice")).to_contain_text("is undecided again")
    saved(other, 7)
    expect(button(other, "Undo")).to_be_disabled()

    kept = [path for path in server.data.rglob("*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in kept} == {0o600}
    button(other, "Delete").click()
    button(other, "Delete for good").click()
    expect(rows(page).filter(has_text="blue sofa")).to_have_count(1)
    assert not list(server.data.glob("reviews/owner/*"))


def test_a_review_keeps_its_settings_and_every_decision(new_browser, tmp_path):
    page = new_browser()
    page.on("dialog", lambda warning: warning.accept())

    def decide_offline_and_reload(row):
        expect(button(row, "Confirm")).to_be_enabled()  # a drawer cannot open once it is offline
        page.route("**/_stcore/health", lambda route: route.abort())
        page.evaluate("socket.close()")
        button(row, "Confirm").dispatch_event("click")
        expect(row).to_contain_text("Saving…")
        page.goto("about:blank")
        page.unroute("**/_stcore/health")
        page.go_back()

    page.goto(f"{QUEUE}&model=other&threshold=0.25")
    expect(answer(page)).to_contain_text("of 23 messages are flagged")
    decide_offline_and_reload(rows(page).first)  # the example, which is not yet saved
    saved(page, 1)
    upload(page, tmp_path / "tuesday.csv", 3)
    button(rows(page).first, "Why?").click()
    decide_offline_and_reload(rows(page.get_by_role("dialog")).first)
    saved(page, 1)
    expect(answer(page)).to_contain_text("of 3 messages")

    notice = page.locator(".st-key-saved-settings")
    for link, kept in (("threshold=0.9", "0.25"), ("model=tiny", "other")):
        page.goto(f"{QUEUE}&{link}")
        expect(notice).to_contain_text(kept)
        saved(page, 1)
    page.goto(QUEUE)
    expect(answer(page)).to_contain_text("flagged at 0.25")
    expect(page.get_by_label("Model", exact=True)).to_have_value("other")

    page.goto(f"{QUEUE}&model=tiny&threshold=0.9")
    button(page, "Go back to it").click()
    expect(answer(page)).to_contain_text("flagged at 0.25")
    expect(notice).to_have_count(0)
    page.evaluate(
        """link => {
        history.pushState(null, "", link);
        dispatchEvent(new PopStateEvent("popstate"));
    }""",
        f"{QUEUE}&model=other&threshold=0.8",
    )  # as Back does
    expect(notice).to_contain_text("0.25")


def test_two_visitors_on_one_machine_see_nothing_of_each_other(server, new_browser, tmp_path):
    first, second = new_browser(), new_browser()
    first.goto(QUEUE)
    upload(first, tmp_path / "private.csv", 3)
    rows(first).first.get_by_role("button", name="Confirm").click()
    saved(first, 1)
    expect(first).to_have_url(named := re.compile(r"review=(\w+)"))
    key = named.search(first.url)[1]

    second.goto(f"{first.url}&token=guessed")
    expect(second.get_by_role("alert")).to_contain_text("this browser does not have")
    expect(second.get_by_text("this browser alone")).to_be_visible()
    expect(rows(second).filter(has_text="blue sofa")).to_have_count(1)
    expect(second.get_by_text("private")).to_have_count(0)
    assert not any(cookie["value"] in first.url for cookie in first.context.cookies())

    button(first, "Columns").click()
    first.get_by_role("combobox", name="Messages").click()
    first.get_by_role("option", name="reply").click()
    expect(rows(first).locator(".text")).to_have_text(["Thanks"] * 3)
    first.get_by_role("heading", name="Moderate").click()
    button(first.locator(f".st-key-review-{key}"), "Open").click()
    saved(first, 1)

    with closing(sqlite3.connect(next(server.data.rglob(f"{key}.sqlite")))) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        rows(first).nth(1).get_by_role("button", name="Overrule").click()
        expect(first.get_by_role("alert")).to_contain_text("could not be saved")
        assert downloaded(first, "Export it now")["decision"].count() == 2
    saved(first, 2)

    first.goto(f"{QUEUE}&{server.token}")
    expect(first.get_by_text("any of your browsers")).to_be_visible()
    saved(first, 2)
