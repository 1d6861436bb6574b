"""The cache folder, when writes fail, a process dies, or two processes meet in it."""

import hashlib
import os
from pathlib import Path

import numpy as np
import pytest

from babelscope.core import Encoder
from babelscope.core.corpora.downloads import RemoteFile
from babelscope.core.progress import silent
from babelscope.core.runtime.cache import Cache, Store

TEXTS = [f"sentence number {n}" for n in range(20)]
CONTENT = b"one line\n" * 1000
OPEN_CACHE = """
import numpy as np
from babelscope.core.runtime.cache import Store
store = Store("numbers", 1)
def put(number):
    store.put(number, {"values": np.full(1000, number, np.float32)})
"""
READ_AND_WRITE = """
print(flush=True)
input()
hits = 0
for number in map(int, np.random.default_rng().integers(60, size=300)):
    if found := store.get(number):
        assert (found["values"] == number).all()
        hits += 1
    else:
        put(number)
assert hits
"""


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def age(path):
    os.utime(path, (0, 0))


@pytest.fixture
def corpus_file(public_folder, monkeypatch):
    (public_folder / "corpus.test").mkdir()
    (public_folder / "corpus.test" / "a.txt").write_bytes(CONTENT)
    monkeypatch.setenv("BABELSCOPE_MIRROR", str(public_folder))
    digest = hashlib.sha256(CONTENT).hexdigest()
    return RemoteFile("https://corpus.test/a.txt", len(CONTENT), digest)


def test_killed_while_writing_the_cache(cache, killed_while_writing):
    killed_while_writing(OPEN_CACHE + "put(1)", "put(2)")
    [half] = cache.rglob("*.partial")
    assert half.stat().st_size > 0

    store = Store("numbers", 1)
    assert (set(store.get(1)["values"]), store.get(2)) == ({1}, None)
    age(half)
    store.put(2, {})
    assert not half.exists()


def test_killed_while_storing_a_download(cache, corpus_file, killed_while_writing):
    preparation = (
        f"from babelscope.core.corpora.downloads import RemoteFile\nfile = {corpus_file!r}"
    )
    killed_while_writing(preparation, "file.read(lambda *_: None)")
    [half] = files_in(cache)
    assert 0 < half.stat().st_size < len(CONTENT)
    age(half)
    assert corpus_file.read(silent) == CONTENT
    assert files_in(cache) == [corpus_file.path]


def test_embedding_goes_on_without_the_disk_and_still_reads_it(
    tiny, cache, restart, public_folder, unwritable, passes, monkeypatch, caplog
):
    encoder = Encoder.load(tiny)
    expected = encoder.embed(TEXTS)
    monkeypatch.setenv("BABELSCOPE_CACHE", str(public_folder))
    encoder.embed(TEXTS[:5])
    stored = files_in(public_folder)
    restart()
    with unwritable():
        for count in (10, 20, 20):
            np.testing.assert_allclose(encoder.embed(TEXTS[:count]), expected[:count], atol=1e-5)
    assert [len(batch) for batch in passes] == [20, 5, 5, 10]
    assert files_in(public_folder) == stored
    [warning] = caplog.messages
    assert "kept in memory only. Free some space, or point BABELSCOPE_CACHE" in warning


def test_a_download_is_used_though_it_cannot_be_stored(
    corpus_file, public_folder, unwritable, monkeypatch, caplog
):
    monkeypatch.setenv("BABELSCOPE_CACHE", str(public_folder / "cache"))
    with unwritable():
        assert corpus_file.read(silent) == corpus_file.read(silent) == CONTENT
    assert files_in(public_folder / "cache") == []
    [warning] = caplog.messages
    assert "downloaded anew each time" in warning


def test_clearing_the_cache_succeeds_while_another_run_writes_to_it(cache, babelscope, monkeypatch):
    (folder := cache / "embeddings" / "model").mkdir(parents=True)
    (folder / "old.safetensors").touch()
    unlink = os.unlink

    def unlink_and_write(*arguments, **options):
        unlink(*arguments, **options)
        (folder / "new.safetensors").touch()

    monkeypatch.setattr(os, "unlink", unlink_and_write)
    assert babelscope("cache", "clear").code == 0
    assert files_in(cache) == [folder / "new.safetensors"]


def test_junk_in_the_cache_and_its_removal_mid_run_cost_only_time(tiny, cache, restart, babelscope):
    encoder = Encoder.load(tiny)
    texts = [f"sentence number {n}" for n in range(200)]
    expected = encoder.embed(texts)
    folder = files_in(cache)[0].parent
    babelscope("cache", "clear")
    (folder / "folder.safetensors").mkdir(parents=True)
    (folder / "link.safetensors").symlink_to("nowhere")
    (folder / "text.safetensors").write_text("junk")
    restart()

    def clear(stage, done, total):
        assert babelscope("cache", "clear" if done else "show").code == 0

    np.testing.assert_array_equal(encoder.embed(texts, progress=clear), expected)


def test_a_folder_that_goes_while_the_cache_is_trimmed_is_passed_over(tmp_path, monkeypatch):
    (tmp_path / "cleared").mkdir()
    scandir = os.scandir

    def cleared_meanwhile(folder):
        if Path(str(folder)).name == "cleared":
            raise FileNotFoundError(folder)
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", cleared_meanwhile)
    Cache(tmp_path, 10_000, 0).save("kept/one.safetensors", {"ones": np.ones(3)})
    assert (tmp_path / "kept" / "one.safetensors").is_file()


def test_two_processes_write_read_and_trim_one_cache(cache, start_python):
    caps = {"BABELSCOPE_DISK_CACHE_GB": "0.0001", "BABELSCOPE_MEMORY_CACHE_GB": "0"}
    both = [start_python("-c", OPEN_CACHE + READ_AND_WRITE, **caps) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        print(file=process.stdin, flush=True)
    assert [(process.stderr.read(), process.wait()) for process in both] == [("", 0)] * 2
    assert {path.suffix for path in files_in(cache)} == {".safetensors"}
    assert sum(path.stat().st_size for path in files_in(cache)) <= 110_000
