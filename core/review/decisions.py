"""A moderator's decisions, with their undo steps and what is not yet exported."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Booleans, Floats, Integers

RUDE, HARMLESS = 1.0, 0.0


class Decisions:
    """Rude or harmless, not right or wrong, so as to mean the same at any threshold or model."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        self._saved = values.copy()
        self._steps: list[tuple[Integers, Floats]] = []

    def set(self, rows: ArrayLike, decisions: ArrayLike) -> None:
        """One step, however many rows. A step that changes nothing leaves nothing to undo."""
        rows = np.asarray(rows, dtype=np.int64)
        before = self.values[rows]
        self.values[rows] = decisions
        if (changed := _differ(before, self.values[rows])).any():
            self._steps.append((rows[changed], before[changed]))

    def undo(self) -> Integers:
        """Takes back the last step, and returns its rows."""
        if not self._steps:
            return np.array([], dtype=np.int64)
        rows, before = self._steps.pop()
        self.values[rows] = before
        return rows

    @property
    def count(self) -> int:
        return int((~np.isnan(self.values)).sum())

    @property
    def last_step(self) -> int:
        """How many rows `undo` would change."""
        return len(self._steps[-1][0]) if self._steps else 0

    @property
    def unsaved(self) -> int:
        """How many rows differ from the last export."""
        return int(_differ(self.values, self._saved).sum())

    @contextmanager
    def saving(self) -> Iterator[None]:
        """If the block succeeds, the decisions made before it count as exported."""
        values = self.values.copy()
        yield
        self._saved = values


def _differ(first: Floats, second: Floats) -> Booleans:
    return np.asarray((first != second) & ~(np.isnan(first) & np.isnan(second)))
