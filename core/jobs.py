"""Long work in background threads, with progress, partial results and cancelling."""

import logging
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

from .errors import BabelscopeError, first_line
from .progress import Meter, Progress

Result = TypeVar("Result")
Work = Callable[[Progress], Iterable[Result]]
"""Yields its result as often as it has a fuller one."""

_log = logging.getLogger(__name__)


class _Cancelled(BaseException):
    """Not an Exception, so that no library's error handling swallows it."""


class Job(Generic[Result]):
    def __init__(self, work: Work[Result]) -> None:
        self.meter = Meter()
        self.result: Result | None = None
        self.error: BabelscopeError | None = None
        self.cancelled = False
        self._started = time.monotonic()
        self._ended = threading.Event()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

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
        if self.cancelled:
            raise _Cancelled
        self.meter.update(stage, done, total)

    def _run(self, work: Work[Result]) -> None:
        try:
            for result in work(self._report):
                self.result = result
        except _Cancelled:
            pass
        except BabelscopeError as error:
            self.error = error
        except Exception as error:
            _log.exception("A background job failed")
            self.error = BabelscopeError(
                f"Something unexpected went wrong ({first_line(error)}). Try again; "
                "the server's log has the details."
            )
        finally:
            self._ended.set()


class JobSlot:
    """One job at a time for one purpose. Recent results are kept, so going back is instant."""

    _KEPT = 4

    def __init__(self) -> None:
        self._jobs: OrderedDict[Hashable, Job[Any]] = OrderedDict()
        # Once its owner is gone, nobody could see a result or press Cancel.
        weakref.finalize(self, _cancel_all, self._jobs)

    def job_for(self, key: Hashable, work: Work[Result]) -> Job[Result]:
        """The job with this key, started if there is none. Any other one is cancelled."""
        for other, job in list(self._jobs.items()):
            if other != key and (job.running or job.cancelled or job.error):
                self.forget(other)
        if key not in self._jobs:
            self._jobs[key] = Job(work)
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
