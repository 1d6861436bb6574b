"""Running a function in a child process, where it can be stopped at once and can crash alone."""

import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

import psutil
from loky.backend import get_context

from ..errors import BabelscopeError, first_line
from ..progress import Progress

Result = TypeVar("Result")

_HEARTBEAT_SECONDS = 0.2
# One child is kept between calls, since starting it takes longer than a small map does.
_idle: "queue.Queue[_Child]" = queue.Queue(maxsize=1)


class _Child:
    """A bare process of loky's. Its executor would keep a server from exiting until work ends."""

    def __init__(self) -> None:
        context = get_context()
        self.pipe, other_end = context.Pipe()
        self.process = context.Process(
            target=_serve,
            args=(other_end, os.getpid()),
            daemon=True,
            env={"PYTHONSAFEPATH": "1"},  # or files in the working directory would shadow modules
        )
        with other_end:
            self.process.start()

    def kill(self) -> None:
        self.process.terminate()
        self.process.join()
        self.pipe.close()


def isolated(work: Callable[..., Result], stage: str, progress: Progress) -> Result:
    """The result of `work(progress=…)`, which must pickle. Each caller has a child to itself."""
    child = _take_child()
    kind, content = "progress", cast(Any, (stage, 0, 0))
    try:
        child.pipe.send(work)
        while kind == "progress":
            # Repeated while the child is silent, because this call is what raises on Cancel.
            progress(*content)
            if child.pipe.poll(_HEARTBEAT_SECONDS):
                kind, content = child.pipe.recv()
    except (EOFError, ConnectionError):
        kind, content = "failure", "its process crashed or ran out of memory"
    finally:
        _release(child, reusable=kind == "result")
    if kind == "failure":
        raise BabelscopeError(
            f"{stage} failed ({content}). Try again, or use fewer sentences or another method."
        )
    return cast(Result, content)


def _take_child() -> _Child:
    with suppress(queue.Empty):
        if (child := _idle.get_nowait()).process.is_alive():
            return child
    try:
        return _Child()
    except OSError as error:
        raise BabelscopeError(
            f"Cannot start a process ({error.strerror}). Close other programs and try again."
        ) from error


def _release(child: _Child, *, reusable: bool) -> None:
    if reusable:
        with suppress(queue.Full):
            _idle.put_nowait(child)
            return
    child.kill()


def _serve(pipe: Connection, parent: int) -> None:
    """The child's whole life."""
    for stream in (1, 2):  # whatever a library prints must stay out of the parent's table
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    while True:
        work = pipe.recv()
        try:
            pipe.send(("result", work(progress=lambda *state: pipe.send(("progress", state)))))
        except Exception as error:
            pipe.send(("failure", first_line(error)))
        del work  # and with it the vectors


def _end_with(parent: int) -> None:
    # Not by reading from it: on Windows a blocked read deadlocks the import of SciPy.
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(0)
