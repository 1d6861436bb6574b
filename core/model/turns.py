"""Taking turns on the processor: two forward passes at once are slower than one after the other."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class _Ticket(NamedTuple):
    patient: bool
    arrival: int
    thread: int


class Turns:
    """A lock that serves urgent callers first, and otherwise in order of arrival."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._arrivals = itertools.count()
        self._waiting: list[_Ticket] = []
        self._holder: _Ticket | None = None

    @contextmanager
    def take(self, *, urgent: bool) -> Iterator[None]:
        ticket = _Ticket(not urgent, next(self._arrivals), threading.get_ident())
        try:
            self._await(ticket)
            yield
        finally:
            self._release(ticket)

    def give_way(self) -> None:
        """Lets urgent callers in, if this thread has the turn and is not urgent itself."""
        with self._changed:
            held = self._holder
            mine = held is not None and held.patient and held.thread == threading.get_ident()
            if held and mine and not all(ticket.patient for ticket in self._waiting):
                self._release(held)
                self._await(held)

    def _await(self, ticket: _Ticket) -> None:
        with self._changed:
            self._waiting.append(ticket)
            try:
                self._changed.wait_for(lambda: not self._holder and min(self._waiting) == ticket)
                self._holder = ticket
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()

    def _release(self, ticket: _Ticket) -> None:
        with self._changed:
            if self._holder == ticket:
                self._holder = None
                self._changed.notify_all()


TURNS = Turns()
"""All models share the one processor."""
