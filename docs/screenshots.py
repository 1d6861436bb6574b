"""Remakes the pictures in docs/images/, from a server of its own with the default model.

python docs/screenshots.py [PICTURE…]
"""

import argparse
import io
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

from PIL import Image
from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
PICTURES = {
    "tour": "",
    "compare": "compare",
    "retrieval": "retrieval",
    "map": "map",
    "language": "language",
    "moderate": "moderate",
}
"""Each one's name, and its place on the server."""

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_PATIENCE_SECONDS = 900  # the first page may have to download the model
_QUIET_SECONDS = 3  # longer than the gap between one job and the next
_BUSY = '[data-testid="stProgress"], [data-testid="stStatusWidget"], [data-stale="true"]'
_FAILED = '[data-testid="stException"], [data-testid="stAlertContentError"]'


def main() -> None:
    parser = argparse.ArgumentParser(description="Remake the docs' screenshots.")
    parser.add_argument("pictures", nargs="*", help=f"Any of {', '.join(PICTURES)}. Default: all.")
    names = parser.parse_args().pictures or list(PICTURES)
    if unknown := [name for name in names if name not in PICTURES]:
        parser.error(f"There is no picture '{unknown[0]}'. Choose from: {', '.join(PICTURES)}.")
    if (program := next(filter(None, map(shutil.which, _BROWSERS)), None)) is None:
        sys.exit("The screenshots need Chromium or Chrome on PATH.")

    with _server() as address, sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        for name in names:
            page = browser.new_page(
                viewport={"width": 1280, "height": 800},
                device_scale_factor=1.5,
                color_scheme="light",
                reduced_motion="reduce",
            )
            page.goto(f"{address}/{PICTURES[name]}")
            _settle(page, name)
            path = _save(page.screenshot(), IMAGES / f"{name}.png")
            print(f"{path.relative_to(ROOT)}: {path.stat().st_size / 1000:.0f} kB", flush=True)
            page.close()


@contextmanager
def _server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [sys.executable, "-m", "core.cli", "app", "--port", str(port)],
        cwd=ROOT,
        env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true", "BABELSCOPE_MODELS": ""},
        stdout=subprocess.DEVNULL,
    )
    try:
        address = f"http://localhost:{port}"
        while not _is_up(address):
            if server.poll() is not None:
                sys.exit("The server did not start.")
            time.sleep(0.2)
        yield address
    finally:
        server.kill()
        server.wait()


def _is_up(address: str) -> bool:
    with suppress(OSError), urlopen(f"{address}/_stcore/health", timeout=5):
        return True
    return False


def _settle(page: Page, name: str) -> None:
    """Waits until the page has a chart and has stopped working. An error is never pictured."""
    started = busy_at = time.monotonic()
    while time.monotonic() - busy_at < _QUIET_SECONDS:
        if errors := page.locator(_FAILED).all_inner_texts():
            sys.exit(f"The {name} page shows an error: {errors[0]}")
        if time.monotonic() - started > _PATIENCE_SECONDS:
            sys.exit(f"The {name} page did not finish in {_PATIENCE_SECONDS} seconds.")
        if page.locator(_BUSY).count() or not page.locator(".js-plotly-plot .main-svg").count():
            busy_at = time.monotonic()
        page.wait_for_timeout(300)


def _save(png: bytes, path: Path) -> Path:
    """With 256 colours, which is far smaller and looks the same."""
    path.parent.mkdir(exist_ok=True)
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(path, optimize=True)
    return path


if __name__ == "__main__":
    main()
