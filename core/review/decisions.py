"""A review's decisions, which several tabs may make at once, each with its own undo steps."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Booleans, Floats, Integers, Strings

RUDE, HARMLESS = 1.0, 0.0


class Decisions:
    """Rude or harmless, not right or wrong, so as to mean the same at any threshold or model."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        """NaN for a row that is undecided."""
        self.revision = 0
        self.lock = RLock()
        self._authors: Strings = np.full(len(values), "", dtype=object)
        self._steps: dict[str, list[tuple[Integers, Floats, Strings]]] = defaultdict(list)
        self._exported = values.copy()

    def set(
        self, rows: ArrayLike, decisions: ArrayLike, *, by: str = "", seen: ArrayLike | None = None
    ) -> int:
        """One step, however many rows. A step that changes nothing leaves nothing to undo.

        `seen` is what its author took the rows' decisions to be. A row that has been decided
        otherwise since then is spared. Returns how many were.
        """
        rows = np.asarray(rows, dtype=np.int64)
        wanted = np.broadcast_to(np.asarray(decisions, dtype=float), rows.shape)
        with self.lock:
            before, authors = self.values[rows], self._authors[rows]
            changed = differ(before, wanted)
            spared = changed & differ(before, before if seen is None else np.asarray(seen, float))
            changed &= ~spared
            self.values[rows[changed]] = wanted[changed]
            self._authors[rows[~spared]] = by
            if changed.any():
                self._steps[by].append((rows[changed], before[changed], authors[changed]))
                self.revision += 1
        return int(spared.sum())

    def undo(self, by: str = "") -> Integers:
        """Takes back this author's last step, but for rows that another has decided since."""
        with self.lock:
            if not self._steps[by]:
                return np.array([], dtype=np.int64)
            rows, before, authors = self._steps[by].pop()
            own: Booleans = self._authors[rows] == by
            self.values[rows[own]], self._authors[rows[own]] = before[own], authors[own]
            self.revision += 1
            return rows[own]

    def last_step(self, by: str = "") -> int:
        """How many rows this author's last step changed."""
        return len(self._steps[by][-1][0]) if self._steps[by] else 0

    @property
    def count(self) -> int:
        return int((~np.isnan(self.values)).sum())

    @property
    def unexported(self) -> int:
        """How many rows differ from the last export."""
        return int(differ(self.values, self._exported).sum())

    @contextmanager
    def exporting(self) -> Iterator[None]:
        """If the block succeeds, the decisions made before it count as exported."""
        values = self.values.copy()
        yield
        self._exported = values
        self.revision += 1


def differ(first: Floats, second: Floats) -> Booleans:
    return np.asarray((first != second) & ~(np.isnan(first) & np.isnan(second)))
