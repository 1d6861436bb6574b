"""Caps on how much work runs, and on how much waits for its turn."""

import threading
from collections.abc import Callable
from contextvars import ContextVar

from ..errors import BabelscopeError

in_long_job = ContextVar("in_long_job", default=False)
"""Whether this thread should let others go first, however little it asks for at a time."""

_POLL_SECONDS = 0.2


class Lane:
    """A line in order of arrival, whose first `running` members are at work."""

    def __init__(self, running: int, waiting: int, *, long: bool = False) -> None:
        self.long = long
        self._running, self._waiting = running, waiting
        self._line: list[object] = []
        self._moved = threading.Condition()

    def join(self, member: object) -> None:
        with self._moved:
            if len(self._line) >= self._running + self._waiting:
                raise BabelscopeError(
                    f"The server is busy, with {len(self._line)} running or waiting and no room "
                    "for another job. Try again in a few minutes."
                )
            self._line.append(member)

    def await_turn(self, member: object, tell: Callable[[int], None]) -> None:
        """Meanwhile `tell` gets its place among those who wait, from 1. Raising ends the wait."""
        with self._moved:
            while (place := self._line.index(member) - self._running + 1) > 0:
                tell(place)
                self._moved.wait(_POLL_SECONDS)

    def leave(self, member: object) -> None:
        with self._moved:
            self._line.remove(member)
            self._moved.notify_all()
