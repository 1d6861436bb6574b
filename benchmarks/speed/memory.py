"""Peak memory with tuned and untuned XLM-R both loaded and used, on the CPU."""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import psutil

from babelscope.core import Encoder
from babelscope.core.model import hub
from babelscope.core.progress import silent

from .measuring import Row, empty_cache, in_new_process
from .texts import sentences


def memory_rows() -> Iterator[Row]:
    from babelscope.core.training.export import export_merged

    texts = list(sentences(96)["text"])
    with tempfile.TemporaryDirectory() as merged:
        export_merged("xlm-r-toxic", Path(merged))
        folders = [merged, str(hub.model_folder("xlm-r", silent))]
        theirs, ours, alone = (
            in_new_process(partial(_peak_gigabytes, partial(use, models, texts)))
            for use, models in [
                (_with_transformers, folders),
                (_with_babelscope, ["xlm-r-toxic", "xlm-r"]),
                (_with_babelscope, ["xlm-r-toxic"]),
            ]
        )
    work, note = "Peak memory, both models", f"the tuned one alone: {alone:.2f} GB"
    yield Row(work, ours, "transformers", theirs, note=note, unit="GB", as_cost=True)


def _with_babelscope(models: list[str], texts: list[str]) -> None:
    with empty_cache():
        for encoder in [Encoder.load(model, device="cpu") for model in models]:
            encoder.embed(texts[1:])
            encoder.embed(texts[:1])  # a typed sentence, for which the weights are pre-packed


def _with_transformers(folders: list[str], texts: list[str]) -> None:
    from transformers import pipeline

    for extract in [pipeline("feature-extraction", folder, device="cpu") for folder in folders]:
        extract(texts[1:], batch_size=32, return_tensors=True)
        extract(texts[:1], return_tensors=True)


def _peak_gigabytes(work: Callable[[], None]) -> float:
    """Resident size, sampled. The system's own record of the peak is inherited from the parent."""
    process, peak = psutil.Process(), 0
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        while wait([working], timeout=0.01).not_done:
            peak = max(peak, process.memory_info().rss)
        working.result()
    return peak / 1e9
