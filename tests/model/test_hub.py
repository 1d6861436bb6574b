"""Downloading a model, with the hub's three calls replaced."""

import shutil
from pathlib import Path

import httpx2
import pytest
from huggingface_hub.errors import HfHubHTTPError

from core import BabelscopeError
from core.model import hub
from core.progress import silent


@pytest.fixture
def fail_with(monkeypatch):
    def arrange(error):
        def fail(*_):
            raise error

        monkeypatch.setattr(hub.hub, "try_to_load_from_cache", lambda *_: None)
        monkeypatch.setattr(hub.hub, "list_repo_files", fail)

    return arrange


def test_a_first_download_reports_progress_and_takes_only_what_it_needs(
    tiny, tmp_path, monkeypatch
):
    fetched, reports = [], []

    def download(repository, name, tqdm_class):
        fetched.append(name)
        with tqdm_class(total=10, unit="B") as bar:
            bar.update(4)
        return shutil.copy(Path(tiny) / name, tmp_path)

    listing = [path.name for path in Path(tiny).iterdir()]
    extras = ["pytorch_model.bin", "modeling.py", "onnx/model.onnx", "tf_model.h5"]
    monkeypatch.setattr(hub.hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(hub.hub, "list_repo_files", lambda _: listing + extras)
    monkeypatch.setattr(hub.hub, "hf_hub_download", download)

    assert hub.model_folder("some/model", lambda *report: reports.append(report)) == tmp_path
    assert sorted(fetched) == sorted(listing)
    assert fetched[-1] == "config.json"
    assert reports[-1][1:] == (4, 10)


def test_a_model_on_disk_needs_no_network(tiny, fail_with, monkeypatch):
    fail_with(httpx2.ConnectError("offline"))
    monkeypatch.setattr(hub.hub, "try_to_load_from_cache", lambda *_: f"{tiny}/config.json")
    assert hub.model_folder("some/model", silent) == Path(tiny)


def test_an_unreachable_hub_says_what_to_do(fail_with):
    fail_with(httpx2.ConnectError("offline"))
    with pytest.raises(
        BabelscopeError, match=r"xlm-roberta-base \(offline\). Check the connection"
    ):
        hub.model_folder("xlm-r", silent)


def test_a_wrong_name_lists_the_right_ones(fail_with):
    response = httpx2.Response(404, request=httpx2.Request("GET", "http://localhost"))
    fail_with(HfHubHTTPError("Not found", response=response))
    with pytest.raises(BabelscopeError, match=r"'xlmr' is neither a folder.*detector, xlm-r"):
        hub.model_folder("xlmr", silent)
