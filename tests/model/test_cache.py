import os

import numpy as np
import pytest

from babelscope.core import BabelscopeError, Encoder, settings
from babelscope.core.model import cache as caches
from babelscope.core.model.cache import EmbeddingCache

TEXTS = [f"sentence number {n}" for n in range(5)]
MB = 1_000_000


def restart():
    caches._cache_for.cache_clear()


def shards_in(folder):
    return sorted(folder.rglob("*.safetensors"))


def vectors(value):
    """A tenth of a megabyte."""
    return {"mean.0": np.full((1, 25_000), value, np.float32)}


def found_in(cache, keys):
    cache.refresh("model")
    return {
        keys[position]: found["mean.0"][row, 0]
        for positions, found in cache.get("model", keys, ["mean.0"])
        for row, position in enumerate(positions)
    }


def test_nothing_is_embedded_twice_across_a_restart(tiny, cache, passes):
    first = Encoder.load(tiny).embed(TEXTS)
    restart()
    np.testing.assert_array_equal(Encoder.load(tiny).embed([*TEXTS[::-1], "new"])[:5], first[::-1])
    assert [len(batch) for batch in passes] == [5, 1]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:-3] + bytes(byte ^ 0xFF for byte in content[-3:]),
        lambda content: content.replace(b"F32", b"I32"),
        lambda content: bytes(len(content)),
    ],
    ids=["empty", "cut", "flipped", "retyped", "zeroed"],
)
def test_a_damaged_file_costs_only_recomputation(tiny, cache, passes, damage):
    first = Encoder.load(tiny).embed(TEXTS)
    [shard] = shards_in(cache)
    shard.write_bytes(damage(shard.read_bytes()))
    restart()
    np.testing.assert_array_equal(Encoder.load(tiny).embed(TEXTS), first)
    assert len(passes) == 2
    assert not shard.exists()


def test_the_disk_cap_removes_what_was_used_longest_ago(tmp_path):
    cache = EmbeddingCache(tmp_path, disk_bytes=int(0.35 * MB), memory_bytes=0)
    for age, key in enumerate("abc"):
        before = set(shards_in(tmp_path))
        cache.put("model", [key], vectors(age))
        os.utime(*(set(shards_in(tmp_path)) - before), (age, age))
    found_in(cache, ["a"])
    cache.put("model", ["d"], vectors(3))
    assert found_in(cache, list("abcd")) == {"a": 0, "c": 2, "d": 3}


def test_the_memory_cap_holds_when_there_is_no_disk(tmp_path, caplog):
    (tmp_path / "file").touch()
    cache = EmbeddingCache(tmp_path / "file" / "cache", disk_bytes=MB, memory_bytes=int(0.25 * MB))
    for value, key in enumerate("abc"):
        cache.put("model", [key], vectors(value))
    assert found_in(cache, list("abc")) == {"b": 1, "c": 2}
    assert caplog.text.count("kept in memory only") == 1


def test_the_index_forgets_what_is_neither_on_disk_nor_in_memory(tmp_path):
    cache = EmbeddingCache(tmp_path, disk_bytes=0, memory_bytes=int(0.25 * MB))
    for value, key in enumerate("abcdef"):
        cache.put("model", [key], vectors(value))
    assert found_in(cache, list("abcdef")) == {"e": 4, "f": 5}
    assert list(cache._indexes["model"].places) == ["e", "f"]


def test_two_users_of_a_folder_share_their_work_and_its_cap(tmp_path):
    one, other = (EmbeddingCache(tmp_path, MB, MB) for _ in range(2))
    assert found_in(other, ["one 7"]) == {}
    for value in range(8):
        one.put("model", [f"one {value}"], vectors(value))
        other.put("model", [f"other {value}"], vectors(value))
    assert found_in(other, ["one 7"]) == {"one 7": 7}
    assert sum(shard.stat().st_size for shard in shards_in(tmp_path)) <= 1.1 * MB


def test_the_command_shows_and_clears_only_its_own_files(babelscope, tiny, cache):
    Encoder.load(tiny).embed(TEXTS)
    (cache / "notes.txt").write_text("mine")
    assert babelscope("cache").table()["files"].tolist() == [1, 0]
    assert babelscope("cache", "clear").table()["files"].tolist() == [0, 0]
    assert (cache / "notes.txt").exists()


def test_a_cap_that_is_no_size_is_refused(monkeypatch):
    monkeypatch.setenv("BABELSCOPE_DISK_CACHE_GB", "plenty")
    with pytest.raises(BabelscopeError, match="BABELSCOPE_DISK_CACHE_GB is 'plenty'"):
        settings.disk_cache_bytes()


def test_a_lost_deep_shard_does_not_hide_the_shallow_one_that_replaces_it(tiny, cache, passes):
    encoder = Encoder.load(tiny)
    encoder.embed(TEXTS)
    restart()
    encoder.embed(TEXTS, layers=[3])
    shards_in(cache)[0].unlink()
    encoder.embed(TEXTS, layers=[1])
    encoder.embed(TEXTS, layers=[1])
    assert len(passes) == 2
