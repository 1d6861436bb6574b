"""Choosing the reader for a file. Whole tables and streams come from the same chunks."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial

import pandas as pd

from ..errors import BabelscopeError
from . import limits
from .archives import ZIP_SIGNATURE, gunzipped, member_names, only_member
from .decoding import Text, decode
from .delimited import SEPARATOR_HINT, delimited, plain_lines
from .excel import OLD_OFFICE_SIGNATURE, xls_sheets, xlsx_sheets
from .json_files import JSON_OPENING, json_reader
from .open_document import ods_sheets
from .parquet import is_parquet, parquet_chunks
from .rows import chunks_of_grid
from .separators import guess_layout
from .source import Source
from .table import Chunks, Table, empty, noted
from .workbooks import workbook_reader

_UNREADABLE = {
    ZIP_SIGNATURE: "a zip inside another archive",
    b"%PDF-": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\xfd7zXZ": "an xz archive",
    b"BZh91AY": "a bzip2 archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"{\\rtf": "a rich text document",
}
_MARKUP = re.compile(r"\s*<(?:!doctype html|html[\s>]|\?xml\s)", re.IGNORECASE)
_FENCE = re.compile(r"\s*```\w*[\r\n]")


def read_table(source: Source, expected: Collection[str] = ()) -> Table:
    """`expected` are headers that the user has named. They settle the header and the sheet."""
    *chunks, closing = _within_limits(source.name, _reader(source, expected)())
    frames = [_with_columns(chunk.frame, closing) for chunk in chunks]
    return Table(pd.concat(frames or [closing.frame], ignore_index=True), closing.notes)


def stream_table(source: Source, expected: Collection[str] = ()) -> tuple[int, Iterator[Table]]:
    """The number of rows, and `read_table`'s in chunks. The first, perhaps empty, has the notes.

    A first pass finds every column and every fault, and keeps no row.
    """
    reader, count = _reader(source, expected), 0
    for closing in _within_limits(source.name, reader()):
        count += len(closing.frame)

    def tables() -> Iterator[Table]:
        start = 0
        for chunk in reader():
            if len(chunk.frame) or not count:
                frame = _with_columns(chunk.frame, closing)
                frame.index += start
                yield Table(frame, () if start else closing.notes)
                start += len(frame)

    return count, tables()


def _with_columns(frame: pd.DataFrame, closing: Table) -> pd.DataFrame:
    columns = closing.frame.columns
    if frame.columns.equals(columns):
        return frame
    return frame.reindex(columns=columns, fill_value="").astype(str)


def _within_limits(name: str, chunks: Chunks) -> Chunks:
    rows, columns, size = 0, 0, 0
    for chunk in chunks:
        rows += len(chunk.frame)
        columns = max(columns, len(chunk.frame.columns))
        # A workbook keeps a repeated text once, so its file says little about the table's size.
        size += sum(column.nbytes for _, column in chunk.frame.items())
        limits.check_rows(name, rows)
        limits.check_cells(name, rows * columns)
        limits.check_unpacked_size(name, size - 8 * rows * columns)
        yield chunk


def _reader(source: Source, expected: Collection[str]) -> Callable[[], Chunks]:
    limits.check_size(source.name, source.size)
    source = gunzipped(source)
    names = member_names(source)
    if names and not is_workbook(names):
        source = only_member(source, names)
        names = member_names(source)
    name = source.name
    if is_parquet(source):
        return partial(parquet_chunks, source)
    if "content.xml" in names:
        kind = "OpenDocument spreadsheet"
        return workbook_reader(name, kind, partial(ods_sheets, source), expected)
    if is_workbook(names) or source.head.startswith(OLD_OFFICE_SIGNATURE):
        load = partial(xlsx_sheets if names else xls_sheets, source)
        return workbook_reader(name, "Excel workbook", load, expected)
    for signature, kind in _UNREADABLE.items():
        if source.head.startswith(signature):
            raise _unreadable(name, kind)
    text = decode(source)
    reader = _text_reader(text, expected)
    return lambda: noted(text.notes, reader())


def is_workbook(member_names: list[str]) -> bool:
    return any(name == "content.xml" or name.startswith("xl/workbook") for name in member_names)


def _text_reader(text: Text, expected: Collection[str]) -> Callable[[], Chunks]:
    extension = text.source.extension
    if not (text.head.strip() or any(map(str.strip, text.pieces()))):
        raise empty(text.name)
    if extension != "txt" and _MARKUP.match(text.head):
        raise _unreadable(text.name, "a web page or XML")
    if extension != "txt" and _FENCE.match(text.head):
        raise BabelscopeError(
            f"{text.name} starts with a Markdown code fence. Delete the two lines of ```."
        )
    match extension:
        case "json" | "jsonl" | "ndjson":
            return json_reader(text)
        case "csv":
            grid = delimited(text, ",")
        case "tsv" | "tab":
            grid = delimited(text, "\t")
        case _ if extension != "txt" and JSON_OPENING.match(text.head):
            return json_reader(text)
        case _ if _is_table(text, expected):
            grid = delimited(text, ",")
        case _:
            grid = plain_lines(text)
    return lambda: chunks_of_grid(text.name, grid(), expected)


def _is_table(text: Text, expected: Collection[str]) -> bool:
    """Excel saves "Unicode Text" as a TSV named .txt, so even that name is no proof of lines."""
    layout = guess_layout(text.head)
    if SEPARATOR_HINT.match(text.head) or layout.has_named_columns or set(expected) - {"text"}:
        return True
    may_be_table = text.source.extension != "txt" or text.encoding.startswith("UTF-16")
    return may_be_table and layout.could_be_table


def _unreadable(name: str, kind: str) -> BabelscopeError:
    return BabelscopeError(f"{name} is {kind}. Save the table as CSV or .xlsx.")
