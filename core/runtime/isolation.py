"""Running a function in a child process, where it can be stopped at once and can crash alone."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from ..errors import BabelscopeError, first_line
from ..progress import Progress

Result = TypeVar("Result")

_HEARTBEAT_SECONDS = 0.2
# One child is kept between calls, since starting it takes longer than a small map does.
_idle: "queue.Queue[subprocess.Popen[bytes]]" = queue.Queue(maxsize=1)


def isolated(work: Callable[..., Result], stage: str, progress: Progress) -> Result:
    """The result of `work(progress=…)`, which must pickle. Each caller has a child to itself."""
    child = _take_child()
    replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_converse, args=(child, work, replies), daemon=True).start()
    kind, content = "progress", cast(Any, (stage, 0, 0))
    try:
        while kind == "progress":
            # Repeated while the child is silent, because this call is what raises on Cancel.
            progress(*content)
            with suppress(queue.Empty):
                kind, content = replies.get(timeout=_HEARTBEAT_SECONDS)
    finally:
        _release(child, reusable=kind == "result")
    if kind == "failure":
        raise BabelscopeError(
            f"{stage} failed ({content}). Try again, or use fewer sentences or another method."
        )
    return cast(Result, content)


def _take_child() -> "subprocess.Popen[bytes]":
    with suppress(queue.Empty):
        if (child := _idle.get_nowait()).poll() is None:
            return child
        _release(child, reusable=False)
    # The child must import this copy of the package. -P keeps a folder of the same name in the
    # working directory from shadowing it.
    root = Path(__file__).absolute().parents[__name__.count(".")]
    paths = [str(root)] if (root / __name__.partition(".")[0]).is_dir() else []
    script = f"import sys; sys.path[:0] = {paths!r}; from {__name__} import _serve; _serve()"
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except OSError as error:
        raise BabelscopeError(
            f"Cannot start a process ({error.strerror}). Close other programs and try again."
        ) from error


def _release(child: "subprocess.Popen[bytes]", *, reusable: bool) -> None:
    if reusable:
        with suppress(queue.Full):
            _idle.put_nowait(child)
            return
    child.kill()
    child.wait()


def _converse(
    child: "subprocess.Popen[bytes]", work: object, replies: "queue.SimpleQueue[tuple[str, Any]]"
) -> None:
    requests, answers = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
    try:
        _send(requests, work)
        while (reply := pickle.load(answers))[0] == "progress":
            replies.put(reply)
    except (EOFError, OSError, pickle.UnpicklingError):
        reply = "failure", "its process crashed or ran out of memory"
    except Exception as error:
        reply = "failure", first_line(error)
    replies.put(reply)


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    """The child's whole life."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the answers
    requests: queue.SimpleQueue[Callable[..., object]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # the parent has gone, so stop even in the middle of some work

    def report(*state: object) -> None:
        _send(answers, ("progress", state))

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            _send(answers, ("result", requests.get()(progress=report)))
        except Exception as error:
            _send(answers, ("failure", first_line(error)))
