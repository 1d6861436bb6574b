"""The cache's caps, and finished results in it."""

import os
import pickle

import numpy as np
import pytest

from babelscope.core import BabelscopeError, settings
from babelscope.core.runtime.cache import Cache, Store

MB = 1_000_000
STORE = Store("results", version=1)


def tenth_of_a_megabyte(value):
    return {"values": np.full(25_000, value, np.float32)}


def put(cache, name, value):
    cache.hold(f"group/{name}.safetensors", tenth_of_a_megabyte(value))
    cache.save(f"group/{name}.safetensors", tenth_of_a_megabyte(value))


def found_in(cache, names):
    found = {name: cache.read(f"group/{name}.safetensors", ["values"]) for name in names}
    return {name: arrays["values"][0] for name, arrays in found.items() if arrays}


def test_the_disk_cap_removes_what_was_used_longest_ago(tmp_path):
    cache = Cache(tmp_path, disk_bytes=int(0.35 * MB), memory_bytes=0)
    for age, name in enumerate("abc"):
        put(cache, name, age)
        os.utime(tmp_path / "group" / f"{name}.safetensors", (age, age))
    found_in(cache, "a")
    put(cache, "d", 3)
    assert found_in(cache, "abcd") == {"a": 0, "c": 2, "d": 3}


def test_the_memory_cap_holds_when_there_is_no_disk(tmp_path, caplog):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file" / "cache", disk_bytes=MB, memory_bytes=int(0.25 * MB))
    for value, name in enumerate("abc"):
        put(cache, name, value)
    assert found_in(cache, "abc") == {"b": 1, "c": 2}
    assert len(caplog.messages) == 1


def test_two_users_of_a_folder_share_their_work_and_its_cap(tmp_path):
    one, other = (Cache(tmp_path, MB, MB) for _ in range(2))
    for value in range(8):
        put(one, f"one-{value}", value)
        put(other, f"other-{value}", value)
    assert found_in(other, ["one-7"]) == {"one-7": 7}
    assert sum(path.stat().st_size for path in tmp_path.glob("*/*")) <= 1.1 * MB


def test_a_cap_that_is_no_size_is_refused(monkeypatch):
    monkeypatch.setenv("BABELSCOPE_DISK_CACHE_GB", "plenty")
    with pytest.raises(BabelscopeError, match="BABELSCOPE_DISK_CACHE_GB is 'plenty'"):
        settings.disk_cache_bytes()


def test_a_result_outlives_the_process(cache, restart):
    arrays = {"turned": np.arange(6.0).reshape(2, 3).T, "empty": np.zeros((4, 0), np.int64)}
    rest = {"notes": ["café"], "share": 0.25, "nothing": None}
    STORE.remembered(("fr", 8), lambda: arrays | rest)
    restart()
    np.testing.assert_equal(STORE.remembered(("fr", 8), pytest.fail), arrays | rest)
    assert STORE.get(("fr", 9)) is None
    assert Store("results", version=2).get(("fr", 8)) is None


def test_a_private_result_never_reaches_the_disk(cache):
    STORE.put("typed", tenth_of_a_megabyte(1), on_disk=False)
    STORE.get("typed")["values"][:] = 2
    assert set(STORE.get("typed")["values"]) == {1}
    assert not cache.exists()


def test_the_cap_spares_an_uncapped_store(cache, restart, monkeypatch):
    monkeypatch.setenv("BABELSCOPE_DISK_CACHE_GB", "0")
    stores = Store("findings", 1, capped=False), STORE
    for store in stores:
        store.put("inputs", {"value": 1})
    restart()
    assert [store.get("inputs") for store in stores] == [{"value": 1}, None]


def test_a_pickle_or_another_entry_in_a_results_place_is_not_used(cache, restart):
    STORE.put("one", {"value": 1})
    [file] = cache.rglob("*.safetensors")
    STORE.put("other", {"value": 2})
    [other] = set(cache.rglob("*.safetensors")) - {file}
    for content in (pickle.dumps({"value": 3}), other.read_bytes()):
        file.write_bytes(content)
        restart()
        assert STORE.get("one") is None
