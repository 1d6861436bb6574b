"""What users do on any page."""

import pandas as pd
from playwright.sync_api import expect


def answer(page):
    return page.locator(".st-key-answer").first


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def explanation(page, term):
    return page.locator(".terms p").filter(has_text=f"{term}:").first


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def open_page(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).first.click()
    expect(page.get_by_role("heading", name=name)).to_be_visible()


def type_in(page, *lines):
    page.locator("textarea").fill("\n".join(lines))
    page.locator("textarea").press("Control+Enter")


def slide_text(page, chart=0):
    """Downloads a chart's slide, and gives what was written around the chart."""
    page.evaluate("""() => {
        const pen = CanvasRenderingContext2D.prototype, write = pen.fillText;
        window.written = [];
        pen.fillText = function (text, x, y, ...rest) {
            written.push([y, text]);
            write.call(this, text, x, y, ...rest);
        };
        window.restorePen = () => { pen.fillText = write; };
    }""")
    with page.expect_download(timeout=240_000):
        page.get_by_role("button", name="Download image").nth(chart).click()
    return " ".join(text for _, text in sorted(page.evaluate("restorePen(), written")))


def downloaded(page, label="Download CSV"):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return pd.read_csv(download.value.path())
