"""Long work in background threads, with progress, partial results and cancelling.

A job first waits in its lane, which caps how many run. Running jobs then take turns at the model,
a batch at a time, and a typed sentence goes ahead of them all.
"""

import itertools
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, NamedTuple, TypeVar

from ..errors import BabelscopeError, on_shared_server, unexpected
from ..progress import Meter, Progress

Result = TypeVar("Result")
Work = Callable[[Progress], Iterable[Result]]
"""Yields its result as often as it has a fuller one."""

in_long_job = ContextVar("in_long_job", default=False)
"""Whether this thread's small requests are parts of a large one, and not somebody's typing."""

_POLL_SECONDS = 0.2


@contextmanager
def long_job() -> Iterator[None]:
    earlier = in_long_job.set(True)
    try:
        yield
    finally:
        in_long_job.reset(earlier)


class _Cancelled(BaseException):
    """Not an Exception, so that no library's error handling swallows it."""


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


class Owner:
    """Whoever a job is for. Once they have been away for `patience` seconds, it is cancelled."""

    def __init__(self, is_present: Callable[[], bool], patience: float) -> None:
        self._is_present, self._patience = is_present, patience
        self._missed_at: float | None = None

    def has_left(self) -> bool:
        if self._is_present():
            self._missed_at = None
            return False
        missed_at = self._missed_at = self._missed_at or time.monotonic()
        return time.monotonic() - missed_at >= self._patience


class Job(Generic[Result]):
    def __init__(
        self, work: Work[Result], lane: Lane | None = None, owner: Owner | None = None
    ) -> None:
        self.meter = Meter()
        self.result: Result | None = None
        self.error: BabelscopeError | None = None
        self.cancelled = False
        self.abandoned = False
        """Cancelled because its owner was away, and not by their wish."""
        self._lane, self._owner = lane or Lane(running=1, waiting=0), owner
        self._started = time.monotonic()
        self._ended = threading.Event()
        try:
            self._lane.join(self)
        except BabelscopeError as error:
            self._fail(error)
            self._ended.set()
        else:
            arguments = (work, on_shared_server.get())
            threading.Thread(target=self._run, args=arguments, daemon=True).start()

    @property
    def running(self) -> bool:
        return not (self._ended.is_set() or self.cancelled)

    @property
    def age(self) -> float:
        return time.monotonic() - self._started

    def cancel(self) -> None:
        """The work stops when it next reports progress. What it has yielded stays."""
        if self.running:
            self.cancelled = True

    def wait(self, seconds: float | None = None) -> bool:
        return self._ended.wait(seconds)

    def _report(self, stage: str, done: float, total: float) -> None:
        if self.running and self._owner and self._owner.has_left():
            self.cancelled = self.abandoned = True
        if self.cancelled:
            raise _Cancelled
        self.meter.update(stage, done, total)

    def _report_place(self, place: int) -> None:
        self._report(f"Waiting for other jobs to finish: number {place} in line", 0, 0)

    def _run(self, work: Work[Result], shared: bool) -> None:
        on_shared_server.set(shared)
        in_long_job.set(self._lane.long)
        try:
            self._lane.await_turn(self, self._report_place)
            self._report("Starting", 0, 0)
            for result in work(self._report):
                self.result = result
        except _Cancelled:
            pass
        except BabelscopeError as error:
            self._fail(error)
        except MemoryError:
            self._fail(BabelscopeError("There is not enough memory for this. Use fewer rows."))
        except BaseException as error:  # a panic in a Rust library is no Exception
            self._fail(unexpected(error))
        finally:
            self._lane.leave(self)
            self._ended.set()

    def _fail(self, error: BabelscopeError) -> None:
        # Its frames would keep the work's arrays and models in memory.
        error.__traceback__ = error.__cause__ = error.__context__ = None
        self.error = error


class JobSlot:
    """One job at a time for one purpose. Recent results are kept, so going back is instant."""

    _KEPT = 4

    def __init__(self) -> None:
        self._jobs: OrderedDict[Hashable, Job[Any]] = OrderedDict()
        # Once its owner is gone, nobody could see a result or press Cancel.
        weakref.finalize(self, _cancel_all, self._jobs)

    def job_for(
        self,
        key: Hashable,
        work: Work[Result],
        lane: Lane | None = None,
        owner: Owner | None = None,
    ) -> Job[Result]:
        """The job with this key, started if there is none. Any other one is cancelled."""
        for other, job in list(self._jobs.items()):
            if other != key and (job.running or job.cancelled or job.error):
                self.forget(other)
        if key not in self._jobs or self._jobs[key].abandoned:
            self._jobs[key] = Job(work, lane, owner)
        self._jobs.move_to_end(key)
        if len(self._jobs) > self._KEPT:
            self._jobs.popitem(last=False)
        return self._jobs[key]

    def forget(self, key: Hashable) -> None:
        """So that it starts afresh when it is next asked for."""
        if job := self._jobs.pop(key, None):
            job.cancel()


def _cancel_all(jobs: dict[Hashable, Job[Any]]) -> None:
    for job in jobs.values():
        job.cancel()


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
"""All models share it: two passes at once are slower than in turn, and abort on Apple's GPUs."""
