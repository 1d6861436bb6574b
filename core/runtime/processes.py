"""Running a function in a child process, where it can be stopped at once and can crash alone."""

import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from typing import Any, TypeVar

import psutil
from loky import ProcessPoolExecutor
from loky.backend import get_context

from ..errors import BabelscopeError, first_line
from ..progress import Progress

Result = TypeVar("Result")

_HEARTBEAT_SECONDS = 0.1
# One child is kept between calls, since starting it takes longer than a small map does.
_idle: "queue.Queue[_Child]" = queue.Queue(maxsize=1)
_reports: Any = None  # set in the child


class _Child:
    def __init__(self) -> None:
        self.reports = get_context().SimpleQueue()
        self._executor = ProcessPoolExecutor(
            max_workers=1,
            initializer=_prepare,
            initargs=(self.reports, os.getpid()),
            env={"PYTHONSAFEPATH": "1"},  # or files in the working directory would shadow modules
        )

    def submit(self, work: Callable[..., Result]) -> Future[Result]:
        future: Future[Result] = self._executor.submit(work, progress=_report)
        return future

    def kill(self) -> None:
        self._executor.shutdown(kill_workers=True)


def isolated(work: Callable[..., Result], stage: str, progress: Progress) -> Result:
    """The result of `work(progress=…)`, which must pickle. Each caller has a child to itself."""
    child, future = _start(work)
    state, ended = (stage, 0.0, 0.0), False
    try:
        while not ended:
            # Repeated while the child is silent, because this call is what raises on Cancel.
            progress(*state)
            ended = bool(wait([future], _HEARTBEAT_SECONDS).done)
            while not child.reports.empty():
                state = child.reports.get()
    except BaseException:
        child.kill()
        raise
    if error := future.exception():
        child.kill()
        crashed = isinstance(error, BrokenExecutor)
        cause = "its process crashed or ran out of memory" if crashed else first_line(error)
        raise BabelscopeError(
            f"{stage} failed ({cause}). Try again, or use fewer sentences or another method."
        )
    try:
        _idle.put_nowait(child)
    except queue.Full:
        child.kill()
    return future.result()


def _start(work: Callable[..., Result]) -> tuple[_Child, Future[Result]]:
    with suppress(queue.Empty, BrokenExecutor):  # the idle one may have been killed
        return (child := _idle.get_nowait()), child.submit(work)
    try:
        return (child := _Child()), child.submit(work)
    except OSError as error:
        raise BabelscopeError(
            f"Cannot start a process ({error.strerror}). Close other programs and try again."
        ) from error


def _prepare(reports: Any, parent: int) -> None:
    """The child's first act."""
    global _reports
    _reports = reports
    for stream in (1, 2):  # whatever a library prints must stay out of the parent's table
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    # Not by reading from it: on Windows a blocked read deadlocks the import of SciPy.
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(0)


def _report(stage: str, done: float, total: float) -> None:
    _reports.put((stage, done, total))
