"""A real server and a real browser."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
import streamlit as st
from playwright.sync_api import expect, sync_playwright

from babelscope.pages.widgets.sharing import owner_cookie

PATIENCE_SECONDS = 240  # the first test may have to download a model
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium or Chrome on PATH")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            args=["--disable-background-networking", "--enable-unsafe-swiftshader"],
        )


@pytest.fixture(autouse=True)
def owner(monkeypatch):
    """The owner's cookie. Scripts run by `AppTest` have it too."""
    name, value = owner_cookie(os.environ["BABELSCOPE_TOKEN"])
    monkeypatch.setattr(type(st.context), "cookies", {name: value})
    return {"name": name, "value": value, "url": "http://localhost"}


@pytest.fixture
def page(browser, owner):
    """The owner's page, on which no traceback may show and no request may leave this machine."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    context.add_cookies([owner])
    page, outside = context.new_page(), []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(("http://localhost:", "blob:")), refuse)
    yield page
    crashes = page.get_by_test_id("stException").or_(page.get_by_text("Something unexpected"))
    tracebacks = crashes.all_inner_texts()
    context.close()
    assert (tracebacks, outside) == ([], [])


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """Starts `babelscope app` away from the checkout, and gives its address and process."""

    @contextmanager
    def started(site=None, *, port=0, stdout=None, **settings):
        with socket.create_server(("127.0.0.1", port)) as probe:
            port = probe.getsockname()[1]
        address = f"http://localhost:{port}"
        server = subprocess.Popen(
            [sys.executable, "-m", "babelscope.core.cli", "app", "--port", str(port)],
            cwd=tmp_path_factory.mktemp("elsewhere"),
            stdout=stdout,
            env=os.environ
            | settings
            | {"STREAMLIT_SERVER_HEADLESS": "true"}
            | ({"PYTHONPATH": str(site)} if site else {}),
        )
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not _is_up(address):
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.2)
            yield address, server
        finally:
            server.kill()
            server.wait()

    return started


@pytest.fixture(scope="session")
def address(serve):
    with serve() as (address, _):
        yield address


@pytest.fixture
def visit(page, address, tiny_classifier):
    def go(path, **settings):
        settings = {"model": tiny_classifier, "versus": "none"} | settings
        page.goto(f"{address}/{path}?{urlencode(settings, doseq=True)}")

    return go


def _is_up(address):
    try:
        with urlopen(f"{address}/_stcore/health", timeout=5):
            return True
    except OSError:
        return False
