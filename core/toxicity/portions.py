"""Scoring many messages a few seconds' worth at a time, so that little is lost by stopping."""

import time
from collections.abc import Iterator, Sequence

from ..progress import Progress

_SECONDS = 2.0
_FIRST_CHARACTERS = 1_000
_MOST_CHARACTERS = 400_000  # bounds memory where the model is fast
_MOST_ROWS = 5_000
_MOST_GROWTH = 4


class Pace:
    """Learns how much text makes a portion, from how long its caller took over the last one."""

    def __init__(self) -> None:
        self._characters = float(_FIRST_CHARACTERS)

    def portions(self, texts: Sequence[str]) -> Iterator[slice]:
        start = 0
        while start < len(texts):
            end, size = self._fill(texts, start)
            began = time.perf_counter()
            yield slice(start, end)
            if size >= self._characters:  # a remnant says little about the pace
                affordable = size * _SECONDS / max(time.perf_counter() - began, 1e-6)
                most = min(self._characters * _MOST_GROWTH, _MOST_CHARACTERS)
                self._characters = max(min(affordable, most), _FIRST_CHARACTERS)
            start = end

    def _fill(self, texts: Sequence[str], start: int) -> tuple[int, int]:
        """Where the portion ends, and its size. Repeats are free: the detector skips them."""
        end, last, size = start, min(len(texts), start + _MOST_ROWS), 0
        seen = set()
        while end < last and size < self._characters:
            if texts[end] not in seen:
                seen.add(texts[end])
                size += len(texts[end])
            end += 1
        return end, size


def counting_rows(progress: Progress, rows: slice, total: int) -> Progress:
    """Reports the work on some rows as progress through all of them."""

    def report(stage: str, done: float, whole: float) -> None:
        share = done / whole if whole else 0
        progress("Scoring", rows.start + share * (rows.stop - rows.start), total)

    return report
