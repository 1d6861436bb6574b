"""The GPU's code. Its logic also runs on the CPU, so that it is tested where there is no GPU."""

import numpy as np
import pandas as pd
import pytest
import torch

from babelscope.core import BabelscopeError, Detector, Encoder
from babelscope.core.model import loading, packing
from babelscope.core.retrieval.arithmetic import OnDevice
from babelscope.core.retrieval.compute import run_retrieval
from babelscope.core.retrieval.corrections import CORRECTIONS
from babelscope.core.retrieval.metrics import score
from babelscope.core.retrieval.plan import RetrievalPlan
from babelscope.core.retrieval.ranking import RightAnswers, rank

TEXTS = ["Hi", "On se voit demain devant la gare ?", "Привет, как дела", "", "a <pad> b", "Yo"]
NEEDS_CUDA = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=NEEDS_CUDA)])
def device(request):
    return request.param


@pytest.fixture
def as_on_a_gpu(device, tmp_path, monkeypatch):
    """Call it to switch to the GPU's layout and an empty cache, and to allow half precision."""

    def switch():
        monkeypatch.setenv("BABELSCOPE_CACHE", str(tmp_path / "gpu"))
        monkeypatch.setenv("BABELSCOPE_DEVICE", device)
        if device == "cpu":
            real = loading.choose_dtype
            monkeypatch.setattr(packing, "PackedInRuns", packing.Packed)
            monkeypatch.setattr(loading, "choose_dtype", lambda _, h: real(torch.device("cuda"), h))

    return switch


@pytest.mark.parametrize("kind", ["xlm-roberta", "bert", "distilbert"])
@pytest.mark.parametrize("pooling", ["mean", "bos"])
def test_vectors_equal_the_cpus(make_model, cache, as_on_a_gpu, kind, pooling):
    folder = make_model(kind)
    expected = Encoder.load(folder).embed(TEXTS, pooling)
    as_on_a_gpu()
    np.testing.assert_allclose(Encoder.load(folder).embed(TEXTS, pooling), expected, atol=1e-4)


def test_scores_equal_the_cpus(tiny_classifier, as_on_a_gpu):
    expected = Detector.load(tiny_classifier).score(TEXTS)
    as_on_a_gpu()
    np.testing.assert_allclose(Detector.load(tiny_classifier).score(TEXTS), expected, atol=1e-5)
    halved = Detector.load(tiny_classifier, half=True)
    np.testing.assert_allclose(halved.score(TEXTS), expected, atol=1e-2)
    assert len(halved.sensitivity("see you soon")) > 2


def test_half_precision_is_close_and_is_cached_apart(tiny, as_on_a_gpu, monkeypatch):
    as_on_a_gpu()
    full = Encoder.load(tiny).embed(TEXTS)
    monkeypatch.setenv("BABELSCOPE_HALF", "1")
    encoder = Encoder.load(tiny)
    half = encoder.embed(TEXTS)
    assert half.dtype == np.float32
    assert 0 < np.abs(half - full).max() < 0.02
    assert encoder.device.endswith("half precision")
    np.testing.assert_array_equal(Encoder.load(tiny, half=False).embed(TEXTS), full)


def test_half_precision_is_refused_on_the_cpu(tiny):
    with pytest.raises(BabelscopeError, match="Half precision needs a GPU"):
        Encoder.load(tiny, half=True)


@pytest.mark.parametrize("corrections", [(), CORRECTIONS])
def test_ranking_equals_the_hosts(device, corrections, monkeypatch):
    monkeypatch.setattr("babelscope.core.geometry._BLOCK_CELLS", 300)
    generator = np.random.default_rng(0)
    sources = generator.normal(size=(90, 16)).astype(np.float32)
    targets = sources + generator.normal(size=sources.shape).astype(np.float32)
    answers = RightAnswers([f"s{n % 80}" for n in range(90)], [f"t{n}" for n in range(90)])
    options = {"corrections": corrections, "mixed": True}
    expected = rank(sources, targets, answers, **options)
    found = rank(sources, targets, answers, on=OnDevice(device), **options)
    for ours, theirs in zip(found.rivals, expected.rivals, strict=True):
        for name, values in vars(theirs).items():
            np.testing.assert_allclose(getattr(ours, name), values, atol=1e-9)
    assert vars(score(found, 5, True)) == pytest.approx(vars(score(expected, 5, True)))


@pytest.mark.parametrize("full", [False, True])
def test_a_retrieval_run_ranks_on_the_gpu_unless_it_is_full(tiny, device, full, monkeypatch):
    plan = RetrievalPlan(models=(tiny,), pairs=(("en", "fr"),), samples=20, precision="float64")
    [expected] = run_retrieval(plan)
    real, moved = OnDevice.put, []

    def put(self, values):
        moved.append(values)
        if full:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return real(self, values)

    monkeypatch.setattr(Encoder, "cuda_device", device)
    monkeypatch.setattr(OnDevice, "put", put)
    [found] = run_retrieval(plan)
    assert moved
    pd.testing.assert_frame_equal(found.table([5], False), expected.table([5], False))
