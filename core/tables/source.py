"""The bytes of a file, an upload or standard input, which can be read any number of times."""

import functools
import hashlib
import io
import os
import stat
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from ..errors import BabelscopeError, first_line
from . import limits

STANDARD_INPUT = "standard input"
_BLOCK_BYTES = 2**18
_SPOOL_MEMORY_BYTES = 2**20
_opened: "weakref.WeakKeyDictionary[Source, os.stat_result]" = weakref.WeakKeyDictionary()


class Source:
    def __init__(self, name: str, content: bytes | IO[bytes]) -> None:
        """A file given as `content` is closed with the source. What it gains later is not read."""
        self.name = name
        self._content = content
        if isinstance(content, bytes):
            self.size = len(content)
        else:
            self.size = content.seek(0, io.SEEK_END)
            weakref.finalize(self, content.close)

    @classmethod
    def open(cls, path: str | Path) -> "Source":
        """The file at `path`, or standard input for `-`."""
        try:
            if str(path) == "-":
                return cls.spooled(STANDARD_INPUT, _piped(STANDARD_INPUT, sys.stdin.buffer))
            if Path(path).is_dir():
                raise BabelscopeError(f"{path} is a folder. Name a file inside it.")
            file = Path(path).open("rb")  # noqa: SIM115
            if stat.S_ISREG((status := os.fstat(file.fileno())).st_mode):
                source = cls(str(path), file)
                _opened[source] = status
                return source
            with file:
                return cls.spooled(str(path), _piped(str(path), file))
        except FileNotFoundError as error:
            raise BabelscopeError(f"There is no file {path}. Check the path.") from error
        except OSError as error:
            raise BabelscopeError(
                f"Cannot read {path} ({error.strerror}). Check the path and its permissions."
            ) from error

    @classmethod
    def spooled(cls, name: str, blocks: Iterable[bytes]) -> "Source":
        """Past a megabyte, the bytes wait in a nameless file that ends with the process."""
        spool = tempfile.SpooledTemporaryFile(_SPOOL_MEMORY_BYTES)  # noqa: SIM115
        for block in blocks:
            try:
                spool.write(block)
                spool.flush()
            except OSError as error:
                raise BabelscopeError(
                    f"Cannot hold {name} in the temporary folder ({error.strerror}). "
                    "Make room there, or point TMPDIR at another."
                ) from error
        return cls(name, spool)

    def reader(self) -> IO[bytes]:
        """The bytes from their start, whatever other readers do meanwhile."""
        if isinstance(self._content, bytes):
            return io.BytesIO(self._content)
        return io.BufferedReader(_Cursor(self, self._content), _BLOCK_BYTES)

    @property
    def is_in_memory(self) -> bool:
        return isinstance(self._content, bytes)

    @property
    def content(self) -> bytes:
        limits.check_size(self.name, self.size)
        return self.reader().read()

    @functools.cached_property
    def head(self) -> bytes:
        return self.reader().read(4096)

    @functools.cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for block in blocks_of(self.reader()):
            digest.update(block)
        return digest.hexdigest()

    @property
    def extension(self) -> str:
        """`csv` for both `day.CSV` and `day.csv.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix.removeprefix(".")


class _Cursor(io.RawIOBase):
    """A position of one's own in a shared file."""

    def __init__(self, source: Source, file: IO[bytes]) -> None:
        self._source, self._file, self._at = source, file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        at = offset + (0, self._at, self._source.size)[whence]
        if at < 0:
            raise OSError("the file is too short")
        self._at = at
        return at

    def readinto(self, buffer: Any) -> int:
        wanted = max(0, min(len(buffer), self._source.size - self._at))
        self._file.seek(self._at)
        block = self._file.read(wanted)
        if len(block) < wanted:
            raise BabelscopeError(
                f"{self._source.name} became shorter while it was being read. Use a copy of it."
            )
        buffer[:wanted] = block
        self._at += wanted
        return wanted


def is_being_read(path: Path) -> bool:
    return path.exists() and any(os.path.samestat(path.stat(), s) for s in _opened.values())


def blocks_of(file: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: file.read(_BLOCK_BYTES), b"")


def _piped(name: str, pipe: IO[bytes]) -> Iterator[bytes]:
    size = 0
    for block in blocks_of(pipe):
        size += len(block)
        limits.check_size(name, size)
        yield block


def damaged(name: str, kind: str, error: Exception) -> BabelscopeError:
    return BabelscopeError(
        f"{name} is not a readable {kind} ({first_line(error)}). Save or download it again."
    )
