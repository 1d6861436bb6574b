"""Files inside a gzip or a zip."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from ..errors import BabelscopeError
from ..wording import listed
from . import limits
from .source import Source, blocks_of, damaged

ZIP_SIGNATURE = b"PK\x03\x04"
_GZIP_SIGNATURE = b"\x1f\x8b"
_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError)


def gunzipped(source: Source) -> Source:
    if not source.head.startswith(_GZIP_SIGNATURE):
        return source
    try:
        # Nothing is kept until the size is known, so a refusal costs no memory.
        size = 0
        for block in blocks_of(gzip.GzipFile(fileobj=source.reader())):
            size += len(block)
            limits.check_unpacked_size(source.name, size)
        return _held_like(source, source.name, blocks_of(gzip.GzipFile(fileobj=source.reader())))
    except _DAMAGE as error:
        raise damaged(source.name, "gzip file", error) from error


@contextmanager
def opened_zip(source: Source) -> Iterator[zipfile.ZipFile]:
    kind = {"xlsx": "Excel workbook", "ods": "OpenDocument spreadsheet"}.get(source.extension)
    try:
        with zipfile.ZipFile(source.reader()) as archive:
            yield archive
    except _DAMAGE as error:
        raise damaged(source.name, kind or "zip archive", error) from error


def member_names(source: Source) -> list[str]:
    """The files in a zip, without those that macOS adds. Empty if it is no zip."""
    if not source.head.startswith(ZIP_SIGNATURE):
        return []
    with opened_zip(source) as archive:
        paths = {
            m.filename: PurePosixPath(m.filename) for m in archive.infolist() if not m.is_dir()
        }
    return [name for name, path in paths.items() if not path.name.startswith(".")]


def only_member(source: Source, names: list[str]) -> Source:
    """The one file of a zip, beside any read-me or licence."""
    about = ("readme", "license", "licence")
    tables = [name for name in names if PurePosixPath(name).stem.lower() not in about]
    if len(tables) != 1:
        raise BabelscopeError(
            f"{source.name} is a zip archive or a document, with {listed(names)} in it. "
            "Give one table, such as a CSV or Excel file."
        )
    with opened_zip(source) as archive:
        return member(source, archive, tables[0])


def member(source: Source, archive: zipfile.ZipFile, name: str) -> Source:
    limits.check_members(source.name, [archive.getinfo(name)])
    with archive.open(name) as file:
        return _held_like(source, f"{source.name}/{name}", blocks_of(file))


def _held_like(source: Source, name: str, blocks: Iterator[bytes]) -> Source:
    """An upload is private, and stays off the disk."""
    return Source(name, b"".join(blocks)) if source.is_in_memory else Source.spooled(name, blocks)
