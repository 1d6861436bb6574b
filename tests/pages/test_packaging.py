import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
SHIPPED = ("core", "pages", ".streamlit")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, built from a copy of the checkout and unpacked."""
    work = tmp_path_factory.mktemp("wheel")
    leftovers = shutil.ignore_patterns(
        ".venv", ".git", ".mypy", ".*_cache", "__pycache__", "*.egg-info", "build"
    )
    shutil.copytree(ROOT, work / "source", ignore=leftovers)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run(
        [sys.executable, "-c", build], cwd=work / "source", check=True, capture_output=True
    )
    with zipfile.ZipFile(next(work.glob("*.whl"))) as wheel:
        wheel.extractall(work / "site")
    return work / "site"


def files_under(root):
    paths = (path for folder in SHIPPED for path in (root / folder).rglob("*") if path.is_file())
    return {path.relative_to(root) for path in paths if "__pycache__" not in path.parts}


def test_the_wheel_holds_every_file_under_one_name(installed):
    assert files_under(installed / "babelscope") == files_under(ROOT)
    assert [path.name for path in installed.iterdir() if path.suffix != ".dist-info"] == [
        "babelscope"
    ]


def test_the_installed_app_is_themed_and_listens_on_localhost_only(
    installed, serve, page, tiny_classifier
):
    with serve(installed) as (address, server):
        page.goto(f"{address}/moderate?model={tiny_classifier}")
        expect(page.locator(".st-key-answer").first).to_contain_text("It scores")
        expect(page.get_by_role("button", name="Check")).to_have_css(
            "background-color", "rgb(79, 70, 229)"
        )
        sockets = psutil.Process(server.pid).net_connections()
        assert {each.laddr.ip for each in sockets} <= {"127.0.0.1", "::1"}
