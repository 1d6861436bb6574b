"""The peer of `babelscope score`, as its user would write it.

python pipeline.py MODEL FILE BATCH_SIZE DTYPE
"""

import csv
import sys
from collections.abc import Sequence
from typing import Any

import transformers


def scores(classify: Any, texts: Sequence[str], batch_size: int) -> list[float]:
    """Sorted by length, so that batches hold little padding."""
    ordered = sorted(set(texts), key=len)
    found = dict(
        zip(ordered, classify(ordered, batch_size=batch_size, truncation=True), strict=True)
    )
    return [found[text]["score"] for text in texts]


if __name__ == "__main__":
    model, file, batch_size, dtype = sys.argv[1:]
    with open(file, encoding="utf-8", newline="") as lines:  # noqa: PTH123
        texts = [row["text"] for row in csv.DictReader(lines)]
    classify = transformers.pipeline("text-classification", model, device="cpu", dtype=dtype)
    csv.writer(sys.stdout).writerows(
        zip(texts, scores(classify, texts, int(batch_size)), strict=True)
    )
