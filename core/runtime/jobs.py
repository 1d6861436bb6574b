"""Long work in background threads, with progress, partial results and cancelling."""

import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

from ..errors import BabelscopeError, on_shared_server, unexpected
from ..progress import Meter, Progress
from .lanes import Lane, in_long_job

Result = TypeVar("Result")
Work = Callable[[Progress], Iterable[Result]]
"""Yields its result as often as it has a fuller one."""


class _Cancelled(BaseException):
    """Not an Exception, so that no library's error handling swallows it."""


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
        if self._owner and self._owner.has_left():
            self.cancel()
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
        if key not in self._jobs:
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
