"""Scoring, beside a transformers pipeline and ONNX Runtime on the same weights and sorted input."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers

from babelscope.core import Detector
from babelscope.core.model.matmul import has_bfloat16
from babelscope.core.training.export import export_merged

from . import pipeline
from .measuring import GPU_BATCH_SIZES, Row, timed
from .texts import chat

PEER = "`pipeline`"
Scores = Callable[[list[str], int], list[float]]
"""From texts and a batch size."""
_BATCH_SIZES = {"cpu": (8, 16, 32), "cuda": GPU_BATCH_SIZES}


def process_rows(files: Sequence[Path]) -> Iterator[Row]:
    """From the command to its last line, with the model on disk."""
    with _exported() as merged:
        file = merged.with_name("chat.csv")
        commands = [[sys.executable, "-m", "babelscope.core.cli", "score", str(file)]]
        sizes = {}
        for peer, dtype in _dtypes("cpu").items():
            score = partial(pipeline.scores, _pipeline(merged, "cpu", dtype))
            sizes[peer] = _best_batch_size(score, files)
            arguments = pipeline.__file__, merged, file, sizes[peer], dtype
            commands.append([sys.executable, *map(str, arguments)])
        runs = [partial(subprocess.run, c, check=True, capture_output=True) for c in commands]
        for count, rounds in ((12, 3), (600, 1)):
            pd.DataFrame({"text": chat(count, files)}).to_csv(file, index=False)
            seconds = [[timed(run)[0] for run in runs] for _ in range(rounds)]
            ours, *peers = map(statistics.median, zip(*seconds, strict=True))
            work = f"`score`, {count} messages, whole process"
            for (peer, size), theirs in zip(sizes.items(), peers, strict=True):
                yield Row(work, ours, peer, theirs, f"its batches: {size}")


def loaded_rows(files: Sequence[Path], device: str = "cpu") -> Iterator[Row]:
    detector, texts = Detector.load(device=device), chat(5000, files)
    detector.score(chat(64 if device == "cpu" else 2000, files, seed=1))
    ours, scores = timed(lambda: detector.score(texts))
    with _exported() as merged:
        loaded = {peer: _pipeline(merged, device, dtype) for peer, dtype in _dtypes(device).items()}
        peers: dict[str, Scores] = {peer: partial(pipeline.scores, loaded[peer]) for peer in loaded}
        if device == "cpu":
            peers["ONNX Runtime"] = _onnx(loaded[PEER], merged)
        for peer, score in peers.items():
            batch_size = _best_batch_size(score, files, device)
            theirs, expected = timed(partial(score, texts, batch_size))
            same = np.isclose(scores, expected, atol=0.01).mean()
            note = f"its batches: {batch_size}; {same:.0%} of scores agree within 0.01"
            yield Row("Score 5,000 messages, model loaded", ours, peer, theirs, note)


@contextmanager
def _exported() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        export_merged("detector", merged := Path(scratch, "merged"))
        yield merged


def _dtypes(device: str) -> dict[str, str]:
    """By the peer's name. Where we score in bfloat16, it is also given that."""
    narrow = device == "cpu" and has_bfloat16()
    return {PEER: "float32"} | ({f"{PEER} in bfloat16": "bfloat16"} if narrow else {})


def _pipeline(merged: Path, device: str, dtype: str) -> Any:
    return transformers.pipeline("text-classification", str(merged), device=device, dtype=dtype)


def _best_batch_size(score: Scores, files: Sequence[Path], device: str = "cpu") -> int:
    """Tried on messages of like length, which is what a batch of a long sorted file holds."""
    sizes = _BATCH_SIZES[device]
    count = 4 * max(sizes)
    texts = sorted(chat(3 * count, files, seed=1), key=len)[count : 2 * count]
    score(texts[:8], 8)
    return min(sizes, key=lambda size: timed(partial(score, texts, size))[0])


def _onnx(classify: Any, merged: Path) -> Scores:
    import onnxruntime

    names, file = ["input_ids", "attention_mask"], str(merged.with_name("model.onnx"))
    example = classify.tokenizer(["One message", "Two"], padding=True, return_tensors="pt")
    axes = {name: {0: "text", 1: "token"} for name in names}
    inputs = tuple(example[name] for name in names)
    torch.onnx.export(
        classify.model, inputs, file, input_names=names, dynamic_axes=axes, dynamo=False
    )
    session = onnxruntime.InferenceSession(file)

    def run(texts: list[str], batch_size: int, truncation: bool) -> Iterator[dict[str, float]]:
        for start in range(0, len(texts), batch_size):
            batch = texts[start : start + batch_size]
            ids = classify.tokenizer(
                batch, padding=True, truncation=truncation, return_tensors="np"
            )
            [logits] = session.run(None, {name: ids[name] for name in names})
            yield from ({"score": 1 / (1 + np.exp(-logit))} for [logit] in logits)

    return partial(pipeline.scores, run)
