"""The pre-packed product, and the check before it."""

import numpy as np
import pytest
import torch

from babelscope.core import BabelscopeError, Detector, Encoder
from babelscope.core.corpora.catalog import starter_sentences
from babelscope.core.model import matmul
from babelscope.core.model.loading import load_model
from babelscope.core.progress import silent
from babelscope.core.runtime.jobs import long_job


@pytest.fixture
def layer():
    torch.manual_seed(0)
    matmul._can_prepack.cache_clear()
    with torch.inference_mode():
        yield torch.nn.Linear(48, 80)
    matmul._can_prepack.cache_clear()


@pytest.mark.skipif(not torch.backends.mkl.is_available(), reason="only x86 builds pre-pack")
@pytest.mark.parametrize(
    ("tokens", "always", "prepacked"),
    [(1, False, True), (96, False, True), (97, False, False), (700, True, True)],
)
def test_weights_are_prepacked_where_that_is_quicker(layer, tokens, always, prepacked, monkeypatch):
    monkeypatch.setattr(matmul, "_ALWAYS_PREPACK", always)
    states = torch.randn(tokens, 48)
    torch.testing.assert_close(matmul.dense(layer, states), layer(states))
    assert (layer.weight in matmul._prepacked) == prepacked


@pytest.mark.parametrize("always", [False, True])
def test_the_last_few_tokens_of_a_file_do_not_pay_for_prepacking(layer, always, monkeypatch):
    monkeypatch.setattr(matmul, "_ALWAYS_PREPACK", always)
    with long_job():
        matmul.dense(layer, torch.randn(5, 48))
    assert layer.weight not in matmul._prepacked


@pytest.mark.parametrize(
    "changed",
    [
        lambda *_: torch.ops.mkldnn.removed_since(),
        lambda states, packed, _: states @ packed.to_dense().T,
    ],
    ids=["gone", "wrong"],
)
def test_the_plain_product_serves_if_pytorch_changes(layer, changed, monkeypatch):
    monkeypatch.setattr(torch.backends.mkl, "is_available", lambda: True)
    monkeypatch.setattr(matmul, "_prepacked_product", changed)
    states = torch.randn(5, 48)
    torch.testing.assert_close(matmul.dense(layer, states), layer(states))


def test_half_precision_on_the_cpu_needs_bfloat16(tiny, cache, monkeypatch):
    texts = ["See you at the station.", "Merci !"]
    monkeypatch.setattr(matmul, "has_bfloat16", lambda: False)
    with pytest.raises(BabelscopeError, match="bfloat16"):
        Encoder.load(tiny, half=True)
    monkeypatch.setattr(matmul, "has_bfloat16", lambda: True)
    half, full = (Encoder.load(tiny, half=half).embed(texts) for half in (True, None))
    assert 0 < np.abs(half - full).max() < 0.05


def test_bfloat16_never_decides_a_verdict(tiny_detector):
    texts, model = list(starter_sentences()["en"]), load_model(tiny_detector, "cpu", silent)
    exact, narrow = (Detector("tiny", model, bfloat16=narrow) for narrow in (False, True))
    expected = exact.score(texts)
    narrow.threshold = np.quantile(expected, 0.2)
    moved = np.abs(narrow.score(texts) - expected)
    assert moved[np.abs(expected - narrow.threshold) < 0.02].max() < 1e-5 < moved.max() < 0.01


@pytest.mark.parametrize(("setting", "narrow"), [("", True), ("0", False)])
def test_the_detector_scores_in_bfloat16_unless_told_not_to(
    real_detector, monkeypatch, setting, narrow
):
    texts = ["thanks a lot", "du Idiot"]
    exact, vectors = Detector.load(half=False).score(texts), Encoder.load("detector").embed(texts)
    monkeypatch.setattr(matmul, "has_bfloat16", lambda: True)
    monkeypatch.setenv("BABELSCOPE_HALF", setting)
    moved = np.abs(Detector.load().score(texts) - exact).max()
    assert (moved > 0) == narrow
    assert moved < 0.03
    np.testing.assert_array_equal(Encoder.load("detector").embed(texts), vectors)
