"""Vectors in the cache."""

import numpy as np
import pytest

from babelscope.core import Encoder
from babelscope.core.model.embedding import Shards
from babelscope.core.runtime.cache import Cache

TEXTS = [f"sentence number {n}" for n in range(5)]


def shards_in(folder):
    return sorted(folder.rglob("*.safetensors"))


def test_nothing_is_embedded_twice_across_a_restart(tiny, cache, restart, passes):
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
def test_a_damaged_file_costs_only_recomputation(tiny, cache, restart, passes, damage):
    first = Encoder.load(tiny).embed(TEXTS)
    [shard] = shards_in(cache)
    shard.write_bytes(damage(shard.read_bytes()))
    restart()
    np.testing.assert_array_equal(Encoder.load(tiny).embed(TEXTS), first)
    assert len(passes) == 2
    assert not shard.exists()


def test_the_index_forgets_what_is_neither_on_disk_nor_in_memory(tmp_path):
    shards = Shards(Cache(tmp_path, disk_bytes=0, memory_bytes=250_000), "model")
    keys = [bytes([n]) for n in range(6)]
    for key in keys:
        shards.add([key], {"mean.0": np.zeros((1, 25_000), np.float32)})()
    shards.refresh()
    assert [read()[0] for read in shards.readers(keys, ["mean.0"])] == [[4], [5]]


def test_the_command_shows_and_clears_only_its_own_files(babelscope, tiny, cache):
    Encoder.load(tiny).embed(TEXTS)
    (cache / "notes.txt").write_text("mine")
    assert babelscope("cache").table()["files"].tolist() == [1, 0]
    assert babelscope("cache", "clear").table()["files"].tolist() == [0, 0]
    assert (cache / "notes.txt").exists()


def test_a_lost_deep_shard_does_not_hide_its_shallow_replacement(tiny, cache, restart, passes):
    encoder = Encoder.load(tiny)
    encoder.embed(TEXTS)
    restart()
    encoder.embed(TEXTS, layers=[3])
    shards_in(cache)[0].unlink()
    encoder.embed(TEXTS, layers=[1])
    encoder.embed(TEXTS, layers=[1])
    assert len(passes) == 2
