"""How long work reports on itself."""

import time
from collections import deque
from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Takes the stage, the work done and the stage's total (0 if unknown). Raising stops the work."""


def silent(stage: str, done: float, total: float) -> None:
    pass


def part_of(progress: Progress, stage: str, before: float, whole: float) -> Progress:
    """Report a piece of work as one unit, after `before` units, of a larger stage."""
    return lambda _, done, total: progress(stage, before + (done / total if total else 0), whole)


class Meter:
    """Turns progress reports into a fraction and the time left, from the stage's recent pace."""

    _RECENT_SECONDS = 30  # so that a cached head start soon stops counting as speed

    def __init__(self) -> None:
        self.stage = "Starting"
        self.fraction = 0.0
        self._recent: deque[tuple[float, float]] = deque()
        self._seconds_left: float | None = None

    def update(self, stage: str, done: float, total: float) -> None:
        now, fraction = time.monotonic(), min(done / total, 1.0) if total else 0.0
        if stage != self.stage or fraction < self.fraction:
            self._recent.clear()
            self._seconds_left = None
        self.stage, self.fraction = stage, fraction
        self._recent.append((now, fraction))
        while len(self._recent) > 2 and now - self._recent[1][0] > self._RECENT_SECONDS:
            self._recent.popleft()
        then, before = self._recent[0]
        if now - then >= 1 and fraction > before:
            self._seconds_left = (now - then) / (fraction - before) * (1 - fraction)

    def describe(self) -> str:
        parts = [self.stage]
        if self.fraction:
            parts.append(f"{self.fraction:.0%}")
        if (left := self._seconds_left) is not None:
            parts.append(f"about {duration(left)} left")
        return " · ".join(parts)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
