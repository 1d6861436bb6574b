"""A click on a download button is never lost."""

import pandas as pd
from playwright.sync_api import expect

from tests.pages.steps import answer, button, open_tab


def test_a_click_outlasts_the_table_s_arrival_and_later_runs_of_the_page(page, visit):
    held = []
    page.route("**/static/js/DataFrame.*", lambda route: held.append(route))
    page.route("**/download/*", lambda route: held.append(route))
    visit("retrieval", samples=20, partners="French", retrieval_tab="Table")
    expect(page.get_by_text("babelscope retrieval")).to_be_attached()

    button(page, "Download CSV").hover()
    page.mouse.down()
    held.pop().continue_()
    expect(page.get_by_test_id("data-grid-canvas")).to_be_visible()
    with page.expect_request("**/download/*"):
        page.mouse.up()

    open_tab(page, "By layer")
    for candidates, guessing in [("both", 5), ("target", 9), ("both", 5)]:
        page.get_by_role("radio", name=candidates).click()
        expect(answer(page)).to_contain_text(f"guessing would find {guessing}.")
    with page.expect_download() as download:
        held.pop().continue_()
    table = pd.read_csv(download.value.path())
    assert download.value.suggested_filename == "retrieval.csv"
    assert table[["target", "mixed"]].drop_duplicates().to_numpy().tolist() == [["fr", False]]


def test_a_file_that_is_gone_says_so(page, visit, address):
    visit("retrieval", samples=20, partners="French", retrieval_tab="Table")
    page.route("**/download/*", lambda route: route.continue_(url=f"{address}/download/forgotten"))
    button(page, "Download CSV").click()
    expect(page.get_by_role("alert").filter(has_text="Reload")).to_be_visible()
    expect(button(page, "Download CSV")).to_be_enabled()
