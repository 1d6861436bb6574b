"""Writing tables: whole, or chunk by chunk so that an interrupted run keeps what it finished."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..errors import BabelscopeError
from ..files import atomic_path
from .source import is_being_read
from .writers import UNREADABLE_UNTIL_CLOSED, WRITERS, Append, piped

FORMATS = tuple(WRITERS)


@dataclass(frozen=True)
class TableWriter:
    write: Append
    """Appends a frame's rows. Every frame has the columns of the first."""


def table_bytes(frame: pd.DataFrame, format: str) -> bytes:
    if format not in WRITERS:
        raise BabelscopeError(f"Cannot write '{format}'. Choose from: {', '.join(FORMATS)}.")
    content = io.BytesIO()
    with WRITERS[format](content, frame) as append:
        append(frame)
    return content.getvalue()


def write_table(frame: pd.DataFrame, path: Path | None) -> None:
    """To `path` in the format of its extension, or else as CSV to standard output."""
    if path is None:
        with table_writer(None) as writer:
            writer.write(frame)
        return
    check_output(path)
    write_file(table_bytes(frame, _format_of(path)), path)


def write_file(content: bytes, path: Path) -> None:
    """It appears whole or not at all."""
    with _writing(path), atomic_path(path) as scratch:
        scratch.write_bytes(content)


@contextmanager
def table_writer(output: Path | None) -> Iterator[TableWriter]:
    """Like `write_table`, in chunks. An earlier file stays until the first is written.

    If that file is the run's own input, it stays until the last.
    """
    check_output(output)
    append: Append | None = None
    opened, replacing = ExitStack(), ExitStack()

    def start() -> Append:
        if output is None:
            return opened.enter_context(_pipe())
        path = replacing.enter_context(atomic_path(output)) if is_being_read(output) else output
        return opened.enter_context(_file(path, _format_of(output)))

    def write(frame: pd.DataFrame) -> None:
        nonlocal append
        with _writing(output or "standard output"):
            append = append or start()
            append(frame)

    with replacing:
        try:
            yield TableWriter(write)
        finally:
            with _writing(output or "standard output"):
                opened.close()  # as after a success, so that the rows so far are kept


@contextmanager
def _pipe() -> Iterator[Append]:
    sys.stdout.flush()
    # As bytes, since the console may not be set to UTF-8.
    with piped(sys.stdout.buffer, None) as append:

        def append_now(frame: pd.DataFrame) -> None:
            append(frame)
            sys.stdout.buffer.flush()

        yield append_now


@contextmanager
def _file(path: Path, format: str) -> Iterator[Append]:
    with ExitStack() as opened:
        if format in UNREADABLE_UNTIL_CLOSED:
            opened.enter_context(_unwinding_on_sigterm())
            path = opened.enter_context(atomic_path(path))
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
        file = opened.enter_context(path.open("wb"))
        append = opened.enter_context(WRITERS[format](file, None))

        def append_now(frame: pd.DataFrame) -> None:
            append(frame)
            file.flush()

        yield append_now


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Lets a file be closed on `kill`, as it is on Ctrl-C."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            restore.callback(signal.signal, signal.SIGTERM, earlier)
        yield


@contextmanager
def _writing(place: Path | str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # `| head` has seen enough, which is no mistake of the user's
    except OSError as error:
        raise _unwritable(place, error.strerror) from error


def check_output(path: Path | None) -> None:
    """Refuses, before any long work, what `write_table` would refuse after it."""
    if path is None:
        return
    if _format_of(path) not in FORMATS:
        raise BabelscopeError(
            f"Cannot tell a format from the name {path}. End it in one of: .{', .'.join(FORMATS)}."
        )
    check_writable(path)


def check_writable(path: Path) -> None:
    try:
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if path.is_dir():
            raise _unwritable(path, "it is a folder")
        if not folder.is_dir():
            raise _unwritable(path, f"{folder} is not a folder")
        if not os.access(folder, os.W_OK | os.X_OK):
            raise _unwritable(path, f"no permission to write in {folder}")
    except OSError as error:
        raise _unwritable(path, error.strerror) from error


def _format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _unwritable(path: Path | str, cause: str | None) -> BabelscopeError:
    return BabelscopeError(f"Cannot write {path} ({cause}). Choose another place with --output.")
