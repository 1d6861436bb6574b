"""What a visitor waits for, in Chromium: the start, a changed control, and a busy server."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Page

from ..live_app import chromium, owners_page, server
from .measuring import Row, empty_cache
from .texts import sentences

_ANSWER = ".st-key-answer"
_ROUNDS = 6
_PATIENCE_MILLISECONDS = 600_000
# Each page's controls, by the key of their widget.
_CONTROLS = {
    "compare": {"layer": "layer", "pooling": "pooling"},
    "retrieval": {"N": "negatives", "pooling": "pooling"},
    "map": {"layer": "map_layer", "pooling": "pooling"},
    "moderate": {"threshold": "threshold"},
}


def browser_rows() -> Iterator[Row]:
    with chromium() as browser, empty_cache():
        yield from _start_rows(browser, "an empty cache")
        yield from _start_rows(browser, "a restart")
        with server() as address:
            for name, controls in _CONTROLS.items():
                with _opened(browser, f"{address}/{name}") as page:
                    yield from _control_rows(page, name, controls)
            yield _busy_row(browser, address)


def _start_rows(browser: Browser, after: str) -> Iterator[Row]:
    """From starting the command, with the model already downloaded."""
    with _new_page(browser) as page:
        started = time.perf_counter()
        with server() as address:
            page.goto(address)
            page.get_by_test_id("stMain").get_by_role("heading").first.wait_for()
            painted = time.perf_counter() - started
            page.locator(".st-key-tour-chart .main-svg").first.wait_for()
            answered = time.perf_counter() - started
    yield Row(f"First paint, after {after}", painted)
    yield Row(f"First answer, after {after}", answered)


def _control_rows(page: Page, name: str, controls: dict[str, str]) -> Iterator[Row]:
    for label, key in controls.items():
        changed, unchanged = [], []
        for turn in range(2 + _ROUNDS):  # the first two compute both settings
            changed.append(_seconds(page, partial(_change, page, key, back=turn % 2 == 1)))
            unchanged.append(_seconds(page, partial(_rerun, page)))
        ours, theirs = statistics.median(changed[2:]), statistics.median(unchanged[2:])
        work = f"Change {label} on {name.title()}"
        note = f"the first change: {changed[0]:.2f} s"
        yield Row(work, ours, "a rerun with no change", theirs, note, as_cost=True)


def _busy_row(browser: Browser, address: str) -> Row:
    texts = iter(sentences(4 * _ROUNDS, seed=3)["text"])

    def type_one() -> None:
        page.locator("textarea").fill(f"See you tomorrow.\n{next(texts)}")
        page.locator("textarea").press("Control+Enter")

    with _opened(browser, f"{address}/compare") as page, _new_page(browser) as other:
        idle = statistics.median(_seconds(page, type_one) for _ in range(2 * _ROUNDS))
        other.goto(f"{address}/retrieval?corpora=ntrex&samples=1000")
        working = other.get_by_test_id("stProgress").filter(has_text="Embedding").first
        working.wait_for()
        busy = statistics.median(_seconds(page, type_one) for _ in range(2 * _ROUNDS))
        if not other.get_by_test_id("stProgress").count():
            raise RuntimeError("The retrieval run ended too soon to keep the server busy.")
    work = "A typed sentence while a benchmark runs"
    return Row(work, busy, "an idle server", idle, as_cost=True)


def _change(page: Page, key: str, back: bool) -> None:
    widget = page.locator(f".st-key-{key}")
    if widget.get_by_role("slider").count():
        widget.get_by_role("slider").press("ArrowLeft" if back else "ArrowRight")
    else:
        widget.get_by_role("radio", checked=False).first.click()


def _rerun(page: Page) -> None:
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("r")


def _seconds(page: Page, action: Callable[[], object]) -> float:
    page.evaluate("resetStopwatch()")
    action()
    return float(page.wait_for_function("secondsToSettle()", polling=200).json_value())


def _opened(browser: Browser, url: str) -> Page:
    page = _new_page(browser)
    page.goto(url)
    page.locator(_ANSWER).first.wait_for()
    page.wait_for_function("secondsToSettle()", polling=200)
    return page


def _new_page(browser: Browser) -> Page:
    page = owners_page(browser, viewport={"width": 1280, "height": 720})
    page.set_default_timeout(_PATIENCE_MILLISECONDS)
    page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
    return page
