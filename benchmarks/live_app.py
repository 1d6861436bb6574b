"""The app on a server of its own, and a browser to look at it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

from playwright.sync_api import Browser, sync_playwright

_ROOT = Path(__file__).resolve().parents[1]
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def server() -> Iterator[str]:
    """Its address, as soon as it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [sys.executable, "-m", "babelscope.core.cli", "app", "--port", str(port)],
        cwd=_ROOT,
        env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true", "BABELSCOPE_MODELS": ""},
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


def _is_up(address: str) -> bool:
    with suppress(OSError), urlopen(f"{address}/_stcore/health", timeout=5):
        return True
    return False
