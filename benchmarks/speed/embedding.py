"""Embedding beside sentence-transformers, which gives the last layer's mean alone."""

import gc
import statistics
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from babelscope.core import Encoder
from babelscope.core.corpora.catalog import CORPORA
from babelscope.core.model import hub
from babelscope.core.model.devices import choose_dtype
from babelscope.core.model.matmul import dense
from babelscope.core.progress import silent
from babelscope.core.retrieval import RightAnswers, rank, score

from .measuring import GPU_BATCH_SIZES, Row, empty_cache, in_new_process, timed
from .texts import sentences

MODEL = "xlm-r"
PEER = "sentence-transformers"


def corpus_rows(device: str, corpus: str, half: bool = False) -> Iterator[Row]:
    encoder, peer = _models(device, half)
    texts = list(sentences(1000, corpus)["text"])
    # The first calls at a size set up threads, kernels and memory, for either side.
    warm_up = list(sentences(64 if device == "cpu" else 1000, corpus, seed=1)["text"])
    peer.encode(warm_up)
    with empty_cache():
        encoder.embed(warm_up)
    sizes = (32,) if device == "cpu" else GPU_BATCH_SIZES  # its default suits a CPU
    runs = (timed(partial(peer.encode, texts, batch_size=size)) for size in sizes)
    theirs, expected = min(runs, key=lambda run: run[0])
    with empty_cache():
        ours, vectors = timed(lambda: encoder.embed_views(texts, encoder.views()))
        again = in_new_process(partial(_embed_again, texts, device, half))
    gap = np.abs(vectors[:, encoder.last_layer] - expected).max()
    tokens = sum(map(len, peer.tokenizer(texts)["input_ids"]))
    limit = _product_limit(encoder.width, device, half)
    # Each block has 12 × width² weights, and a weight costs a token two operations.
    share = 24 * encoder.width**2 * encoder.last_layer * tokens / ours / limit
    note = (
        f"{tokens / ours:,.0f} tokens/s, {share:.0%} of the {limit / 1e9:,.0f} GFLOP/s limit; "
        f"vectors differ by at most {gap:.0e}"
    )
    work = f"Embed 1,000 {CORPORA[corpus].title} sentences" + (", half precision" if half else "")
    yield Row(work, ours, PEER, theirs, note)
    note = "neither counts loading the model"
    yield Row("The same again, after a restart", again, "the first run", ours, note)


def typed_rows() -> Iterator[Row]:
    encoder, peer = _models("cpu")
    texts, ours, theirs = sentences(110, seed=2)["text"], [], []
    with empty_cache():
        for text in texts:
            ours.append(timed(partial(encoder.embed_views, [text], encoder.views()))[0])
            theirs.append(timed(partial(peer.encode, [text]))[0])
    median = statistics.median
    yield Row("One typed sentence", median(ours[10:]), PEER, median(theirs[10:]))


def half_precision_rows(device: str) -> Iterator[Row]:
    """What half precision does to retrieval: Tatoeba, French to English, at layer 8."""
    pairs = CORPORA["tatoeba"].pairs(("fr", "en")).frame
    sides = list(pairs["fr"]), list(pairs["en"])
    accuracy = {}
    with empty_cache():
        for pooling, half in product(("mean", "bos"), (False, True)):
            embed = partial(Encoder.load(MODEL, device=device, half=half).embed, layers=[8])
            sources, targets = (embed(side, pooling)[:, 0] for side in sides)
            ranking = rank(sources, targets, RightAnswers(*sides))
            accuracy[pooling, half] = 100 * score(ranking, None).accuracy
    for pooling in ("mean", "bos"):
        work, full = f"Retrieval in half precision, {pooling}", accuracy[pooling, False]
        yield Row(work, accuracy[pooling, True], "float32", full, unit="%", as_cost=True)


def _models(device: str, half: bool = False) -> tuple[Encoder, SentenceTransformer]:
    encoder = Encoder.load(MODEL, device=device, half=half)
    peer = SentenceTransformer(str(hub.model_folder(MODEL, silent)), device=device)
    return encoder, peer.half() if half and device != "cpu" else peer


def _embed_again(texts: list[str], device: str, half: bool) -> float:
    encoder = Encoder.load(MODEL, device=device, half=half)
    gc.collect()  # the collection that importing torch makes due belongs to the loading
    return timed(lambda: encoder.embed_views(texts, encoder.views()))[0]


def _product_limit(width: int, device: str, half: bool) -> float:
    """Operations a second, in the best of some large products of the model's own shape."""
    dtype, rows = choose_dtype(torch.device(device), half), 2048 if device == "cpu" else 65536
    left, right, product = (
        torch.randn(shape, device=device, dtype=dtype)
        for shape in ((rows, width), (width, 4 * width), (rows, 4 * width))
    )
    layer = torch.nn.Linear(width, 4 * width, device=device, dtype=dtype)
    ways = [
        lambda: torch.mm(left, right, out=product)[0, 0].item(),
        lambda: dense(layer, left)[0, 0].item(),
    ]
    with torch.inference_mode():
        seconds = min(timed(way)[0] for way in ways * 20)
    return 8 * rows * width**2 / seconds
