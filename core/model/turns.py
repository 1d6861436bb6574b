"""Taking turns on the processor: two forward passes at once are slower than one after the other."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Turns:
    """A lock that serves urgent callers first, and otherwise in order of arrival."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._arrivals = itertools.count()
        self._waiting: list[tuple[bool, int]] = []
        self._taken = False

    @contextmanager
    def take(self, *, urgent: bool) -> Iterator[None]:
        with self._changed:
            ticket = (not urgent, next(self._arrivals))
            self._waiting.append(ticket)
            try:
                self._changed.wait_for(lambda: not self._taken and min(self._waiting) == ticket)
                self._taken = True
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._taken = False
                self._changed.notify_all()
