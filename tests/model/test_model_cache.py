"""The cap on loaded models."""

import weakref

import pytest

from babelscope.core import BabelscopeError, Encoder
from babelscope.core.model import loading, model_cache


@pytest.fixture
def three(make_model, monkeypatch):
    monkeypatch.setenv("BABELSCOPE_MAX_MODELS", "2")
    return [make_model(seed=seed) for seed in range(3)]


def test_the_model_used_longest_ago_leaves_memory(three):
    first, second, third = three
    Encoder.load(first)
    weights = weakref.ref(next(Encoder.load(second)._model.backbone.parameters()))
    for name in (first, third):
        Encoder.load(name).embed(["Hello"])
    assert [model_cache.is_loaded(name) for name in three] == [True, False, True]
    assert weights() is None


def test_a_model_in_use_outlives_the_cap_and_is_not_read_twice(three, monkeypatch):
    in_use, *_ = [Encoder.load(name) for name in three]
    monkeypatch.setattr(loading, "open_pretrained", None)
    assert Encoder.load(three[0]) is in_use
    assert in_use.embed(["Hello"]).shape == (1, 4, 32)


def test_a_model_whose_files_changed_counts_as_not_loaded(make_model, tmp_path):
    Encoder.load(make_model(folder=tmp_path))
    assert not model_cache.is_loaded(make_model(folder=tmp_path, seed=1))


def test_a_cap_too_low_for_a_page_is_refused(tiny, monkeypatch):
    monkeypatch.setenv("BABELSCOPE_MAX_MODELS", "1")
    with pytest.raises(BabelscopeError, match=r"BABELSCOPE_MAX_MODELS is '1'.*from 2 up"):
        Encoder.load(tiny)
