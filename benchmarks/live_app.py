"""The app on a server of its own, and a browser to look at it."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from playwright.sync_api import Browser, Page, sync_playwright

from babelscope.pages.widgets.sharing import owner_cookie

_ROOT = Path(__file__).resolve().parents[1]
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_TOKEN = secrets.token_hex()
_SETTINGS = {
    "STREAMLIT_SERVER_HEADLESS": "true",
    "BABELSCOPE_MODELS": "",
    "BABELSCOPE_SAVE_REVIEWS": "0",
    "BABELSCOPE_TOKEN": _TOKEN,
}


@contextmanager
def server() -> Iterator[str]:
    """Its address, as soon as it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [sys.executable, "-m", "babelscope.core.cli", "app", "--port", str(port)],
        cwd=_ROOT,
        env=os.environ | _SETTINGS,
        stdout=subprocess.DEVNULL,
    )
    try:
        address = f"http://localhost:{port}"
        while not _is_up(address):
            if process.poll() is not None:
                sys.exit("The server did not start.")
            time.sleep(0.05)
        yield address
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    if (program := next(filter(None, map(shutil.which, _BROWSERS)), None)) is None:
        sys.exit("This needs Chromium or Chrome on PATH.")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


def owners_page(browser: Browser, **options: Any) -> Page:
    page = browser.new_page(**options)
    name, value = owner_cookie(_TOKEN)
    page.context.add_cookies([{"name": name, "value": value, "url": "http://localhost"}])
    return page


def _is_up(address: str) -> bool:
    with suppress(OSError), urlopen(f"{address}/_stcore/health", timeout=5):
        return True
    return False
