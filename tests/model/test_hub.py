"""Fetching a model with the real client, from a hub on this machine that can be made to fail."""

import ast
import hashlib
import json
import os
import re
import socket
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pytest
import transformers
from huggingface_hub import constants, file_download
from huggingface_hub.utils import _http
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from babelscope.core import BabelscopeError, Encoder
from babelscope.core.model import hub as client
from babelscope.core.model.adapter import Adapter, Card, Head
from babelscope.core.model.names import NAMED_MODELS
from babelscope.core.progress import silent

REPOSITORY, COMMIT, WEIGHTS, CONFIG = "org/tiny", "c" * 40, "model.safetensors", "config.json"
COMPARE = ("compare", "Hello", "Salut", "--model")


class Hub(BaseHTTPRequestHandler):
    """It serves files and no listing. `faults` says how each file's next requests go wrong."""

    def do_HEAD(self):
        self.answer(with_body=False)

    def do_GET(self):
        self.answer(with_body=True)

    def answer(self, with_body):
        hub, path = self.server, urlsplit(self.path).path
        revision, _, name = path.partition(f"/{REPOSITORY}/resolve/")[2].partition("/")
        commit = hub.latest if revision == "main" else revision
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in ("", "current") or (hub.gated and not token):
            self.send_response(401)
            if hub.gated:
                self.send_header("X-Error-Code", "GatedRepo")
            return self.end_headers()
        files = hub.files if revision == "main" else hub.commits.get(commit, {})
        if (content := files.get(name)) is None:
            return self.send_error(404)
        faults = hub.faults.get(name if with_body else f"HEAD {name}", iter(()))
        if (fault := next(faults, None)) == "silent":
            return hub.closing.wait(60)
        if isinstance(fault, int):
            return self.send_error(fault)
        self.send_response(200)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("X-Xet-Hash", "a" * 64)
        self.send_header("X-Xet-Refresh-Route", f"{constants.ENDPOINT}/no-xet-here")
        hashed = hashlib.new("sha256" if name.endswith("safetensors") else "sha1", content)
        self.send_header("ETag", f'"{hashed.hexdigest()}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if with_body:
            hub.fetched.append(name)
            half = content[: len(content) // 2]
            self.wfile.write({None: content, "garbled": content[::-1]}.get(fault, half))
        if fault == "stalls":
            hub.closing.wait(60)
        return None

    def log_message(self, *_):
        pass


def always(fault):
    return iter(lambda: fault, None)


def point_at(monkeypatch, port):
    """What HF_ENDPOINT sets, which the client has already read."""
    endpoint = f"http://127.0.0.1:{port}"
    template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture
def hub(tiny, cache, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    for module in (file_download, _http):  # the pauses between its retries
        monkeypatch.setattr(module, "time", SimpleNamespace(**vars(time) | {"sleep": bool}))
    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 64)  # one too many waits 1 s
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {path.name: path.read_bytes() for path in Path(tiny).iterdir()}
        server.faults, server.fetched, server.closing = {}, [], threading.Event()
        server.latest, server.commits, server.gated = COMMIT, {}, False
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        point_at(monkeypatch, server.server_port)
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def go_offline(hub, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield lambda: point_at(monkeypatch, deaf.getsockname()[1])


@pytest.fixture
def gives_the_right_vectors(tiny, tmp_path, monkeypatch):
    def check():
        found = []
        for name in (REPOSITORY, tiny):  # apart, or the cache would make them equal
            monkeypatch.setenv("BABELSCOPE_CACHE", str(tmp_path / f"vectors-{len(found)}"))
            found.append(Encoder.load(name).embed(["Hello"]))
        return np.allclose(*found, atol=1e-6)

    return check


@pytest.fixture
def refusal(babelscope, caplog):
    """All that the command says when it fails, which must be one line."""

    def run(model=REPOSITORY):
        result = babelscope(*COMPARE, model)
        assert (result.code, result.out, caplog.messages) == (1, "", [])
        [line] = result.err.splitlines()
        return line

    return run


def damage(name):
    """Zeroes its last tenth, which leaves weights that still load."""
    file = client.model_folder(REPOSITORY, silent) / name
    content = file.read_bytes()
    file.write_bytes(content[: len(content) * 9 // 10].ljust(len(content), b"\0"))


def test_a_first_download_reports_progress_and_takes_only_what_it_needs(hub):
    hub.files["bpe.codes"] = b"t h 9"
    needed, reports = list(hub.files), []
    hub.files |= dict.fromkeys(["pytorch_model.bin", "modeling.py", "onnx/model.onnx"], b"")
    Encoder.load(REPOSITORY, progress=lambda *report: reports.append(report))
    assert sorted(hub.fetched) == sorted(needed)
    assert (len(hub.files[WEIGHTS]),) * 2 in [report[1:] for report in reports]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's memory map")
def test_a_detector_and_its_base_share_their_common_weights(hub, tmp_path):
    head = {f"head.{name}": weights for name, weights in Head(32, 1).state_dict().items()}
    Adapter(Card(REPOSITORY, None, 1, 1, 64, 0.5, {}), head).write(tmp_path / "detector")
    models = [Encoder.load(name)._model for name in (tmp_path / "detector", REPOSITORY)]
    file = str((client.model_folder(REPOSITORY, silent) / WEIGHTS).resolve())
    lines = Path("/proc/self/maps").read_text().splitlines()
    spans = [line.split()[0].split("-") for line in lines if line.endswith(file)]
    for model in models:
        address = model.backbone.embeddings.word_embeddings.weight.data_ptr()
        assert any(int(start, 16) <= address < int(end, 16) for start, end in spans)


def test_a_model_on_disk_needs_no_hub(go_offline, gives_the_right_vectors):
    client.model_folder(REPOSITORY, silent)
    go_offline()
    assert gives_the_right_vectors()


@pytest.mark.parametrize("model", [REPOSITORY, "detector"])
def test_an_unreachable_hub_without_the_model(go_offline, refusal, model):
    go_offline()
    assert "the hub cannot be reached" in (line := refusal(model))
    assert "copy the Hugging Face cache folder" in line


@pytest.mark.parametrize(
    ("name", "fault", "cause"),
    [
        (f"HEAD {CONFIG}", "silent", "the connection stalled"),
        (f"HEAD {CONFIG}", 503, "the hub answered 503"),
        ("HEAD tokenizer.json", 503, "the hub answered 503"),
        (CONFIG, "garbled", "config.json arrives damaged"),
        (WEIGHTS, "stalls", "the connection stalled"),
        (WEIGHTS, "cut", "the connection broke off"),
        (WEIGHTS, "garbled", "model.safetensors arrives damaged"),
        (WEIGHTS, 404, "the hub answered 404"),
        (WEIGHTS, 503, "the hub answered 503"),
    ],
)
def test_a_failed_download_is_named_and_the_next_one_works(
    hub, refusal, gives_the_right_vectors, monkeypatch, name, fault, cause
):
    hub.faults[name] = always(fault)
    with monkeypatch.context() as patch:
        if fault in ("silent", "stalls"):
            limit = "HF_HUB_ETAG_TIMEOUT" if fault == "silent" else "HF_HUB_DOWNLOAD_TIMEOUT"
            patch.setattr(constants, limit, 0.3)
        assert cause in refusal()
    hub.faults.clear()
    assert gives_the_right_vectors()


def test_a_download_that_keeps_starting_over_is_given_up(hub, refusal, monkeypatch):
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 10_000)
    hub.faults[WEIGHTS] = iter(["cut"] * 50)
    assert "keeps breaking off" in refusal()


@pytest.mark.parametrize("fault", ["cut", "garbled"])
def test_a_passing_fault_goes_unnoticed(hub, gives_the_right_vectors, fault):
    hub.faults[WEIGHTS] = iter([fault])
    assert gives_the_right_vectors()


def test_a_download_that_ended_between_two_files_of_weights_goes_on(
    hub, tiny, tmp_path, refusal, gives_the_right_vectors
):
    Encoder.load(tiny)._model.backbone.save_pretrained(tmp_path / "split", max_shard_size="200KB")
    del hub.files[WEIGHTS]
    hub.files |= {path.name: path.read_bytes() for path in (tmp_path / "split").glob("model*")}
    hub.faults[max(name for name in hub.files if "-of-" in name)] = iter([503])
    assert "503" in refusal()
    assert gives_the_right_vectors()


def test_killed_while_downloading(hub, start_python, tmp_path, gives_the_right_vectors):
    hub.faults[WEIGHTS] = iter(["stalls"])
    places = {"HF_ENDPOINT": constants.ENDPOINT, "HF_HUB_CACHE": constants.HF_HUB_CACHE}
    process = start_python(
        *("-m", "babelscope.core.cli", *COMPARE, REPOSITORY),
        HF_HOME=str(tmp_path),
        HF_TOKEN="",
        **places,
    )
    while WEIGHTS not in hub.fetched:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.05)
    process.kill()
    process.wait()
    assert list(tmp_path.rglob("*.incomplete"))
    assert gives_the_right_vectors()
    assert not list(tmp_path.rglob("*.incomplete"))


@pytest.mark.parametrize("name", [WEIGHTS, "tokenizer.json", "config.json"])
def test_a_damaged_file_is_fetched_again(hub, gives_the_right_vectors, name):
    damage(name)
    assert gives_the_right_vectors()
    assert hub.fetched.count(name) == 2


@pytest.mark.parametrize("symlinks", [True, False])
def test_damaged_weights_are_never_used(go_offline, refusal, monkeypatch, symlinks):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_SYMLINKS", not symlinks)
    assert (client.model_folder(REPOSITORY, silent) / WEIGHTS).is_symlink() == symlinks
    damage(WEIGHTS)
    go_offline()
    assert "is damaged, and could not be downloaded again" in refusal()


def test_weights_are_not_hashed_again_when_the_cache_is_emptied(hub, monkeypatch):
    folder = client.model_folder(REPOSITORY, silent)
    [record] = client.home_of(folder).glob(".babelscope-*")
    os.utime(record, (time.time() + 1,) * 2)  # a tiny download may fit in one tick of the clock
    examined, examine = [], client._examine
    monkeypatch.setattr(
        client, "_examine", lambda *file: examined.append(file[0]) or examine(*file)
    )
    assert client.model_folder(REPOSITORY, silent) == folder
    assert folder / WEIGHTS not in examined


def test_cancel_stops_a_download_that_xet_could_have_made(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 10_000)
    size = len(hub.files[WEIGHTS])

    def cancel_midway(stage, done, total):
        if total == size and 0 < done < size:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        client.model_folder(REPOSITORY, cancel_midway)
    assert not list(tmp_path.rglob(WEIGHTS))
    assert not constants.HF_HUB_DISABLE_XET


def test_a_stale_token_stops_only_a_model_that_needs_one(hub, refusal, monkeypatch):
    hub.gated = True
    assert "is gated" in refusal()
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    monkeypatch.setenv("HF_TOKEN", "stale")
    assert "refused your token" in refusal()
    hub.gated = False
    assert (client.model_folder(REPOSITORY, silent) / WEIGHTS).exists()


def test_a_gated_model_downloads_with_a_current_token(hub, gives_the_right_vectors, monkeypatch):
    hub.gated = True
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    monkeypatch.setenv("HF_TOKEN", "current")
    assert gives_the_right_vectors()


@pytest.mark.parametrize("moved_on", [False, True])
def test_a_detector_stands_on_the_commit_that_it_was_trained_on(
    hub, go_offline, tiny, make_model, tmp_path, moved_on
):
    if moved_on:  # otherwise this hub serves nothing but `main`
        hub.commits[COMMIT], hub.latest = hub.files, "d" * 40
        hub.files = {path.name: path.read_bytes() for path in Path(make_model(seed=9)).iterdir()}
        client.model_folder(REPOSITORY, silent)
    head = {f"head.{name}": weights for name, weights in Head(32, 1).state_dict().items()}
    card = Card(REPOSITORY, None, 1, 1, 64, 0.5, {}, base_revision=COMMIT)
    for name in ("online", "offline"):
        Adapter(card, head).write(tmp_path / name)
        found = Encoder.load(tmp_path / name).token_states("Hello").states
        np.testing.assert_allclose(
            found, Encoder.load(tiny).token_states("Hello").states, atol=1e-6
        )
        go_offline()


@pytest.mark.parametrize("downloaded_before", [False, True])
def test_a_models_own_pipeline_is_fetched_too(hub, tiny, monkeypatch, downloaded_before):
    if downloaded_before:  # by another program, which took only what transformers reads
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        for name in hub.files:
            file_download.hf_hub_download(REPOSITORY, name)
    steps = [("", "Transformer"), ("1_Pooling", "Pooling"), ("2_Normalize", "Normalize")]
    modules = [{"path": p, "type": f"sentence_transformers.models.{kind}"} for p, kind in steps]
    hub.files["modules.json"] = json.dumps(modules).encode()
    hub.files["1_Pooling/config.json"] = b'{"pooling_mode_cls_token": true}'
    [[native]] = Encoder.load(REPOSITORY).embed(["Hello"], "native")
    bos = Encoder.load(tiny).embed(["Hello"], "bos")[0, -1]
    np.testing.assert_allclose(native, bos / np.linalg.norm(bos), atol=1e-6)
    assert hub.fetched.count(WEIGHTS) == 1


def test_the_files_of_every_encoders_tokenizer_are_asked_for():
    kinds = {*MODEL_FOR_MASKED_LM_MAPPING_NAMES, "bertweet", "phobert", "herbert"}
    models = Path(transformers.__file__).parent / "models"
    sources = (path for k in kinds for path in models.glob(f"{k.replace('-', '_')}/tokenization*"))
    tables = re.findall(r"VOCAB_FILES_NAMES = (\{[^}]*\})", "".join(map(Path.read_text, sources)))
    needed = {name for table in tables for name in ast.literal_eval(table).values()}
    assert {"bpe.codes"} < needed <= {*client._VOCABULARIES, *client._TOKENIZER_EXTRAS}


def test_no_room_for_a_model(hub, public_folder, unwritable, monkeypatch):
    client.model_folder(REPOSITORY, silent)  # imports all that it needs, while it still may
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(public_folder))
    with unwritable(), pytest.raises(BabelscopeError, match=r"Could not store.*point HF_HOME"):
        client.model_folder(REPOSITORY, silent)


@pytest.mark.parametrize("name", ["xlmr", "org/tyni", "./no/such/folder", "two words", "x" * 300])
def test_a_wrong_name_lists_the_right_ones(hub, refusal, name):
    assert "Check the spelling" in (line := refusal(name))
    assert all(name in line for name in NAMED_MODELS)


@pytest.mark.parametrize("kind", ["gpt2", "t5", "vit"])
def test_a_model_that_is_no_encoder_is_refused_before_its_weights_are_fetched(hub, refusal, kind):
    hub.files["config.json"] = json.dumps({"model_type": kind}).encode()
    assert f"(type {kind}) is not a BERT-family encoder" in refusal()
    assert WEIGHTS not in hub.fetched
