"""The bytes of a file, an upload or standard input; what an archive holds; and bytes as text."""

import functools
import gzip
import hashlib
import io
import re
import sys
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TextIO

import chardet

from ..errors import BabelscopeError, first_line
from ..wording import counted
from . import limits

_HEAD_CHARACTERS = 200_000
_MAX_DAMAGED_SHARE = 0.01  # of the lines; beyond it, the file is in two encodings
_OTHER_ALPHABET = "[\u0370-\u0e7f\u2500-\u259f]"  # from Greek to Thai, and the parts of boxes
_WESTERN_ODDS = 1.4
# The first five are spelt in ASCII, so colour codes would pass for one. No spreadsheet
# saves the others.
_UNUSED_ENCODINGS = (
    *("iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext", "iso2022_kr", "utf-7"),
    *("iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "cp862"),
)


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    content: bytes = field(repr=False)
    path: str | None = None
    """What it was opened as. An upload has no path."""

    @classmethod
    def open(cls, path: str | Path) -> "Source":
        """The file at `path`, or standard input for `-`."""
        name = "standard input" if str(path) == "-" else str(path)
        if str(path) != "-" and Path(path).is_dir():
            raise BabelscopeError(f"{path} is a folder. Name a file inside it, or zip it.")
        try:
            if str(path) == "-":
                content = sys.stdin.buffer.read(limits.MAX_BYTES + 1)
            else:
                with Path(path).open("rb") as file:
                    content = file.read(limits.MAX_BYTES + 1)
        except FileNotFoundError as error:
            raise BabelscopeError(f"There is no file {path}. Check the path.") from error
        except OSError as error:
            raise BabelscopeError(
                f"Cannot read {name} ({error.strerror}). Check the path and its permissions."
            ) from error
        limits.check_size(name, len(content))
        return cls(name, content, str(path))

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def extension(self) -> str:
        """`csv` for both `day.CSV` and `day.csv.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix.removeprefix(".")

    def gunzipped(self) -> "Source":
        if not self.content.startswith(b"\x1f\x8b"):
            return self
        with reading(self.name, "gzip file"), gzip.open(io.BytesIO(self.content)) as file:
            # Seeking keeps nothing, so a refusal costs no memory.
            limits.check_unpacked_size(self.name, size := file.seek(limits.MAX_UNPACKED_BYTES + 1))
            file.seek(0)
            return Source(self.name, file.read(size))

    def member_names(self) -> list[str]:
        """The files in a zip, without those that macOS adds. Empty if it is no zip."""
        if not self.content.startswith(b"PK\x03\x04"):
            return []
        with self._zip() as archive:
            names = [member.filename for member in archive.infolist() if not member.is_dir()]
        return [name for name in names if not PurePosixPath(name).name.startswith(".")]

    def members(self, names: Collection[str]) -> Iterator["Source"]:
        self.check_members(names)
        with self._zip() as archive:
            for name in names:
                with archive.open(name) as file:
                    yield Source(f"{self.name}/{name}", file.read(archive.getinfo(name).file_size))

    def check_members(self, names: Collection[str]) -> None:
        with self._zip() as archive:
            members = list(map(archive.getinfo, names))
        limits.check_unpacked_size(self.name, sum(member.file_size for member in members))
        # zipfile unpacks the other methods without regard to the size that was announced.
        methods = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
        if any(member.flag_bits & 1 or member.compress_type not in methods for member in members):
            raise BabelscopeError(
                f"{self.name} has a password, or is compressed in an unusual way. Unpack it first."
            )

    @contextmanager
    def _zip(self) -> Iterator[zipfile.ZipFile]:
        kind = "workbook" if self.extension in ("xlsx", "ods") else "zip archive"
        with reading(self.name, kind), zipfile.ZipFile(io.BytesIO(self.content)) as archive:
            yield archive


@dataclass(frozen=True)
class Text:
    """Decoded as it is read, since a string with one emoji takes four bytes for every letter."""

    source: Source
    encoding: str
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.source.name

    @functools.cached_property
    def head(self) -> str:
        return self.opened().read(_HEAD_CHARACTERS)

    def opened(self, newline: str = "") -> TextIO:
        return io.TextIOWrapper(io.BytesIO(self.source.content), self.encoding, "replace", newline)

    def line_end(self) -> str:
        """Also refuses too many lines. Some Windows programs end theirs with CR CR LF."""
        end = "\r" if self.head.count("\r") > 2 * self.head.count("\n") else "\n"
        limits.check_shape(self.name, rows=self.source.content.count(end.encode()))
        return end

    def lines(self) -> Iterator[str]:
        """Unlike `str.splitlines`, this leaves U+2028 and its like inside a message."""
        return (line.strip("\r\n") for line in self.opened(self.line_end()))


def decode(source: Source) -> Text:
    content = source.content
    guesses = chardet.detect_all(
        content,
        ignore_threshold=True,
        max_bytes=len(content) + 1,
        prefer_superset=True,
        compat_names=False,
        exclude_encodings=_UNUSED_ENCODINGS,
        no_match_encoding=None,
    )
    # With few accents, many code pages fit. Western European is by far the commonest.
    guesses.sort(
        key=lambda g: -g["confidence"] * (_WESTERN_ODDS if g["encoding"] == "cp1252" else 1)
    )
    found = next((g for g in guesses if _spells_words(content, g["encoding"])), guesses[0])
    is_ascii = content.isascii() and b"\0" not in content and not content.startswith(b"%PDF")
    if (encoding := "ascii" if is_ascii else found["encoding"]) is None:
        raise BabelscopeError(
            f"{source.name} is not text ({found['mime_type']}). Save the table as CSV or .xlsx."
        )
    if encoding.startswith("utf") or content.isascii():
        return Text(source, encoding)
    note = f"Read as {encoding} text. If letters look wrong, save it as UTF-8."
    return _damaged_utf8(source) or Text(source, encoding, (note,))


def _spells_words(content: bytes, encoding: str | None) -> bool:
    """Whether the code page leaves no control codes, and puts no Cyrillic й into "café"."""
    if not encoding or encoding.startswith("utf") or content.isascii():
        return True
    start = next(re.finditer(rb".?[\x80-\xff]", content)).start()
    sample = content[start : start + 10_000].decode(encoding, "replace")
    mixed = re.findall(f"[A-Za-z]{_OTHER_ALPHABET}|{_OTHER_ALPHABET}[A-Za-z]", sample)
    is_mixed = len(mixed) > len(re.findall(_OTHER_ALPHABET * 2, sample))
    return not (is_mixed or re.search("[\x80-\x9f]", sample))


def _damaged_utf8(source: Source) -> Text | None:
    """One cut emoji makes a file of UTF-8 look like a code page, which would garble all of it."""
    text = Text(source, "utf-8-sig")
    lines = [None if line.isascii() else "\ufffd" in line for line in text.lines()]
    sound, damaged = lines.count(False), lines.count(True)
    if not damaged or 4 * sound < damaged:
        return None
    first = lines.index(True) + 1
    if damaged > _MAX_DAMAGED_SHARE * len(lines):
        raise BabelscopeError(
            f"Line {first:,} of {source.name} is not UTF-8 like the rest. "
            "Mend that line, or save the file again as UTF-8."
        )
    note = f"Read stray bytes as \ufffd in {counted(damaged, 'line')}, first in line {first:,}."
    return Text(source, text.encoding, (note,))


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except BabelscopeError:
        raise
    except Exception as error:  # the libraries have no one error class for a damaged file
        raise BabelscopeError(
            f"{name} is not a readable {kind} ({first_line(error)}). Save or download it again, "
            "without any password."
        ) from error
