"""Writing output. Only a finished run replaces a file; any other keeps its rows beside it."""

import glob
import itertools
import os
import signal
import stat
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pandas as pd

from ..errors import BabelscopeError
from ..wording import counted
from .source import Source
from .table import Table
from .writers import (
    APPENDABLE,
    FORMATS,
    JSON_CLOSING,
    check_fits_excel,
    piped_bytes,
    rows_bytes,
    table_bytes,
)

Place = str | Path | None
"""A path, `-` for standard input, or None for standard output."""


def check_output(path: Path | None, apart_from: Iterable[Place] = ()) -> None:
    """Refuses, before any long work, what `write_table` would refuse after it.

    `apart_from` are the run's inputs and other outputs, which `path` must not replace.
    """
    if path is None:
        return
    if _format_of(path) not in FORMATS:
        raise BabelscopeError(
            f"Cannot tell a format from the name {path}. End it in one of: .{', .'.join(FORMATS)}."
        )
    check_writable(path, apart_from)


def check_writable(path: Path, apart_from: Iterable[Place] = ()) -> None:
    with _writing(path):
        target = Path(os.path.realpath(path))
        folder = next(parent for parent in target.parents if parent.exists())
        if target.exists() and not target.is_file():
            raise _unwritable(path, "it is a folder" if target.is_dir() else "it is no plain file")
        if not folder.is_dir():
            raise _unwritable(path, f"{folder} is not a folder")
        if not os.access(folder, os.W_OK | os.X_OK):
            raise _unwritable(path, f"no permission to write in {folder}")
        if target.exists() and not os.access(target, os.W_OK):
            raise _unwritable(path, "it is read-only")
    if any(_is_same_file(path, other) for other in apart_from):
        raise _unwritable(path, "this run also reads it, or writes something else to it")


def check_write_back(source: Source, table: Table, path: Path | None) -> None:
    """For a run that adds columns to a file's rows, and so may replace the file itself."""
    if path is None:
        return
    if table.left_out and source.path and _is_same_file(path, source.path):
        raise _unwritable(path, f"that would delete {table.left_out}")
    if _format_of(path) == "xlsx":
        check_fits_excel(table.frame)


def write_table(frame: pd.DataFrame, path: Path | None) -> None:
    """To `path` in the format of its extension, or else as CSV to standard output."""
    if path is None:
        _print(frame, is_first=True)
        return
    check_output(path)
    with _writing(path):
        content = table_bytes(frame, _format_of(path))
    write_file(content, path)


def write_file(content: bytes, path: Path) -> None:
    """It appears whole or not at all."""
    try:
        with _writing(path), _replacing(path) as file:
            file.write(content)
    except BabelscopeError as error:
        raise BabelscopeError(f"{error} {_rescue(lambda: content, path, 'The result')}") from error


@dataclass(frozen=True)
class TableWriter:
    write: Callable[[pd.DataFrame], None]
    """Appends a frame's rows. Every frame has the columns of the first."""


@contextmanager
def table_writer(
    output: Path | None, say: Callable[[str], None] = lambda note: None
) -> Iterator[TableWriter]:
    """Like `write_table`, in chunks. After an early end, the error or `say` tells of them.

    A new file of text grows in place, so that it can be watched and outlives a power cut.
    """
    if output is None:
        count = itertools.count()
        yield TableWriter(lambda frame: _print(frame, is_first=next(count) == 0))
        return
    check_output(output)
    format, is_new, frames = _format_of(output), not output.exists(), list[pd.DataFrame]()
    opened, file = ExitStack(), None

    def write(frame: pd.DataFrame) -> None:
        nonlocal file
        if format in APPENDABLE and len(frame):
            with _writing(output):
                is_first = file is None
                file = file or opened.enter_context((_creating if is_new else _replacing)(output))
                _append(file, rows_bytes(frame, format, is_first), format)
        frames.append(frame)

    def finished() -> bytes:
        return table_bytes(pd.concat(frames), format)

    try:
        with _unwinding_on_sigterm(), opened:
            yield TableWriter(write)
            with _writing(output):
                if frames and file is None:
                    opened.enter_context(_replacing(output)).write(finished())
                opened.close()
    except BaseException as error:
        if not (rows := sum(map(len, frames))):
            raise
        kept = _rescue(finished, output, f"The {counted(rows, 'finished row')}")
        if isinstance(error, BabelscopeError):
            raise BabelscopeError(f"{error} {kept}", argument=error.argument) from error
        say(f"Stopped. {kept}")
        raise


def _append(file: IO[bytes], rows: bytes, format: str) -> None:
    """A JSON array is closed after every chunk, and opened again for the next."""
    closing = JSON_CLOSING if format == "json" else b""
    file.seek(max(0, file.tell() - len(closing)))
    file.write(rows + closing)
    file.flush()


def _print(frame: pd.DataFrame, is_first: bool) -> None:
    """As bytes, since the console may not be set to UTF-8. After `>` a spreadsheet may open it."""
    status = _status(None)
    if status and stat.S_ISREG(status.st_mode):
        content = rows_bytes(frame, "csv", is_first)
    else:
        content = piped_bytes(frame, is_first, to_terminal=sys.stdout.isatty())
    with _writing("standard output"):
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


@contextmanager
def _creating(path: Path, like: Path | None = None) -> Iterator[IO[bytes]]:
    """A new file, which is removed if the block fails. It is as private as the file `like`."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    earlier = like.stat() if like and like.exists() else None
    mode = stat.S_IMODE(earlier.st_mode) if earlier else 0o666
    file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    try:
        with file:
            if earlier and os.name == "posix":
                with suppress(OSError):  # not every disk or user may
                    path.chmod(mode)
                    os.chown(path, earlier.st_uid, earlier.st_gid)
            yield file
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        path.unlink(missing_ok=True)
        raise


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A scratch file that replaces `path`, or what it links to, if the block succeeds."""
    path = Path(os.path.realpath(path))
    for abandoned in path.parent.glob(f"{glob.escape(path.name)}.{'[0-9a-f]' * 8}.partial"):
        with suppress(OSError):
            abandoned.unlink()  # left by a run that was killed
    scratch = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.partial")
    with _creating(scratch, like=path) as file:
        yield file
    try:
        scratch.replace(path)  # Windows refuses while Excel has the file open
    finally:
        scratch.unlink(missing_ok=True)


def _rescue(content: Callable[[], bytes], output: Path, what: str) -> str:
    """Saves finished work under a free name, on another disk if need be, and says where."""
    unchanged = f"{output} is unchanged. " if output.exists() else ""
    names = (output.with_stem(f"{output.stem}.recovered-{n}") for n in itertools.count(1))
    beside = next(path for path in itertools.chain([output], names) if not path.exists())
    with suppress(OSError, BabelscopeError):
        saved = content()
        with suppress(OSError):
            with _creating(beside, like=output) as file:
                file.write(saved)
            return f"{unchanged}{what} went to {beside}."
        elsewhere = Path(tempfile.mkdtemp(prefix="babelscope-"), output.name)
        try:
            with _creating(elsewhere) as file:
                file.write(saved)
        finally:
            with suppress(OSError):
                elsewhere.parent.rmdir()  # if it is empty
        return f"{unchanged}{what} went to {elsewhere}."
    return f"{unchanged}{what} could not be kept."


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Lets finished rows be kept on `kill`, as they are on Ctrl-C."""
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


def _is_same_file(path: Path, other: Place) -> bool:
    ours, theirs = _status(path), _status(other)
    if ours and theirs:
        return os.path.samestat(ours, theirs)
    spelling = os.path.realpath(path).casefold()  # most laptops' disks ignore case
    return not (ours or theirs) and spelling == os.path.realpath(other or "").casefold()


def _status(place: Place) -> os.stat_result | None:
    streams: dict[Place, Any] = {None: sys.stdout, "-": sys.stdin}
    with suppress(OSError, ValueError):
        return os.fstat(streams[place].fileno()) if place in streams else Path(place or "").stat()
    return None


def _format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _unwritable(path: Path | str, cause: str | None) -> BabelscopeError:
    return BabelscopeError(f"Cannot write {path} ({cause}). Choose another place.")
