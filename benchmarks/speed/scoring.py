"""Scoring as `babelscope score` does it, beside a transformers pipeline on the same weights."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import transformers

from babelscope.core import Detector
from babelscope.core.progress import silent
from babelscope.core.tables import Source, stream_messages
from babelscope.core.toxicity.verdicts import judged_rows
from babelscope.core.training.export import export_merged

from .measuring import Row, timed
from .texts import chat


def scoring_rows(files: Sequence[Path]) -> Iterator[Row]:
    detector, texts = Detector.load(), chat(1032, files)
    warm_up, texts = texts[:32], texts[32:]
    with tempfile.TemporaryDirectory() as scratch:
        export_merged("detector", merged := Path(scratch, "merged"))
        pipeline = transformers.pipeline("text-classification", str(merged), device="cpu")

        def ours(messages: list[str]) -> pd.DataFrame:
            pd.DataFrame({"text": messages}).to_csv(file := Path(scratch, "chat.csv"), index=False)
            chunks = stream_messages(Source.open(file))
            return pd.concat(judged_rows(chunks, detector, detector.threshold, silent, print))

        def theirs(messages: list[str]) -> list[float]:
            return [found["score"] for found in pipeline(messages, batch_size=32, truncation=True)]

        ours(warm_up), theirs(warm_up)
        their_seconds, expected = timed(lambda: theirs(texts))
        our_seconds, judged = timed(lambda: ours(texts))
    same = np.isclose(judged["toxicity"], expected, atol=1e-4).mean()
    note = f"{same:.0%} of scores are equal; the rest were de-obfuscated or read in passages"
    peer = "`pipeline`, unsorted batches of 32"
    yield Row("Score 1,000 chat messages", our_seconds, peer, their_seconds, note)
