"""What every measurement shares: a row of the table, a stopwatch and a clean slate."""

import multiprocessing
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

from babelscope.core import settings
from babelscope.core.corpora import downloads

Result = TypeVar("Result")
GPU_BATCH_SIZES = (32, 128, 512)
"""A peer gets the best of these."""


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    note: str = ""
    unit: str = "s"
    as_cost: bool = False
    """Whether the ratio is ours to theirs, where less is better."""

    def __str__(self) -> str:
        ratio = theirs = ""
        if self.theirs is not None:
            times = self.ours / self.theirs if self.as_cost else self.theirs / self.ours
            ratio = f"{times:.3g}× as {'much' if self.as_cost else 'fast'}"
            theirs = f"{self.peer}: {self._amount(self.theirs)}"
        cells = self.work, self._amount(self.ours), theirs, ratio, self.note
        return f"| {' | '.join(cells)} |"

    def _amount(self, value: float) -> str:
        if self.unit == "s" and value < 1:
            return f"{value * 1000:.0f} ms"
        return f"{value:.3g} {self.unit}"


HEADER = "| Work | Babelscope | Peer | Ratio | Also |\n" + "| --- " * 5 + "|"


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


@contextmanager
def empty_cache() -> Iterator[None]:
    """But for the corpora, which need not be downloaded again."""
    corpora = settings.cache_folder() / downloads.FOLDER
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, BABELSCOPE_CACHE=folder):
        if corpora.is_dir():
            shutil.copytree(corpora, Path(folder, downloads.FOLDER))
        yield


def in_new_process(work: Callable[[], Result]) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work).result()
