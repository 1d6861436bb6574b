"""Each output format, written a few rows at a time. No message becomes a spreadsheet formula."""

import codecs
import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import IO

import pandas as pd

from ..errors import BabelscopeError
from .escapes import escape_controls, guard_formula
from .plain_rows import plain_rows

Append = Callable[[pd.DataFrame], None]
Writer = Callable[[IO[bytes], pd.DataFrame | None], AbstractContextManager[Append]]
"""Takes the file, and the whole table where that is known beforehand."""

_EXCEL_MAX_ROWS = 1_048_576
_EXCEL_MAX_CHARACTERS = 32_767


@contextmanager
def piped(file: IO[bytes], whole: pd.DataFrame | None) -> Iterator[Append]:
    """Plain CSV for other programs, with its text unchanged."""
    started = False

    def append(frame: pd.DataFrame) -> None:
        nonlocal started
        # csv quotes only the line ends that it writes, and a bare carriage return splits a row.
        text = frame.to_csv(
            index=False,
            header=not started,
            lineterminator="\n",
            quoting=csv.QUOTE_NONNUMERIC if _holds_any(frame, "\r") else csv.QUOTE_MINIMAL,
        )
        started = True
        file.write(text.encode())

    yield append


@contextmanager
def _delimited(file: IO[bytes], whole: pd.DataFrame | None, separator: str) -> Iterator[Append]:
    # A quoted header tells a reader that a TSV's quotes are not part of its text.
    announced = separator == "\t" and (whole is None or _holds_any(whole, '"\t\r\n'))

    def encoded(rows: Iterable[Sequence[object]], quote_all: bool = False) -> bytes:
        text = io.StringIO()
        csv.writer(
            text, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
        ).writerows([guard_formula(v) if isinstance(v, str) else v for v in row] for row in rows)
        return text.getvalue().encode()

    def append(frame: pd.DataFrame) -> None:
        header, rows = plain_rows(frame)
        # Excel needs the mark to read UTF-8.
        opening = b"" if file.tell() else codecs.BOM_UTF8 + encoded([header], announced)
        file.write(opening + encoded(rows))

    yield append


def excel_holds(rows: int, longest_text: float) -> bool:
    """`rows` counts the header. A table with no rows may give NaN for its longest text."""
    return not (rows > _EXCEL_MAX_ROWS or longest_text > _EXCEL_MAX_CHARACTERS)


@contextmanager
def _excel(file: IO[bytes], whole: pd.DataFrame | None) -> Iterator[Append]:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Babelscope")
    count = 0

    def text_cell(text: str) -> object:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # else `=1+1` is a formula and `#N/A` an error
        return cell

    def append(frame: pd.DataFrame) -> None:
        nonlocal count
        header, body = plain_rows(frame)
        rows = [
            [escape_controls(value) if isinstance(value, str) else value for value in row]
            for row in (body if count else (header, *body))
        ]
        longest = max((len(v) for row in rows for v in row if isinstance(v, str)), default=0)
        if not excel_holds(count + len(rows), longest):
            raise BabelscopeError(
                f"Excel holds at most {_EXCEL_MAX_ROWS - 1:,} rows and {_EXCEL_MAX_CHARACTERS:,} "
                "characters in a cell. Write this table as CSV or Parquet."
            )
        count += len(rows)
        for row in rows:
            sheet.append([text_cell(value) if isinstance(value, str) else value for value in row])

    try:
        yield append
    finally:
        book.save(file)


@contextmanager
def _json(file: IO[bytes], whole: pd.DataFrame | None) -> Iterator[Append]:
    """The array is closed after every chunk, and opened again for the next."""
    closing, is_empty = b"\n]\n", True
    file.write(b"[" + closing)

    def append(frame: pd.DataFrame) -> None:
        nonlocal is_empty
        if records := ",\n".join(_json_records(frame)):
            file.seek(-len(closing), io.SEEK_END)
            file.write((b"\n" if is_empty else b",\n") + records.encode() + closing)
            is_empty = False

    yield append


@contextmanager
def _json_lines(file: IO[bytes], whole: pd.DataFrame | None) -> Iterator[Append]:
    def append(frame: pd.DataFrame) -> None:
        file.write("".join(f"{record}\n" for record in _json_records(frame)).encode())

    yield append


@contextmanager
def _parquet(file: IO[bytes], whole: pd.DataFrame | None) -> Iterator[Append]:
    import pyarrow
    import pyarrow.parquet

    writer = None

    def append(frame: pd.DataFrame) -> None:
        nonlocal writer
        # A Parquet column has one type, so one that mixes numbers and text becomes text.
        mixed = [
            name
            for name, column in frame.items()
            if pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer", "empty")
        ]
        frame = frame.astype(dict.fromkeys(mixed, "str"))
        rows = pyarrow.Table.from_pandas(frame, preserve_index=False)
        writer = writer or pyarrow.parquet.ParquetWriter(file, rows.schema)
        writer.write_table(rows.cast(writer.schema))

    try:
        yield append
    finally:
        if writer:
            writer.close()


def _holds_any(frame: pd.DataFrame, characters: str) -> bool:
    cells = (cell for name, column in frame.items() for cell in (name, *column.tolist()))
    text = "".join(cell for cell in cells if isinstance(cell, str))
    return any(character in text for character in characters)


def _json_records(frame: pd.DataFrame) -> list[str]:
    header, rows = plain_rows(frame)
    return [json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows]


WRITERS: dict[str, Writer] = {
    "csv": partial(_delimited, separator=","),
    "tsv": partial(_delimited, separator="\t"),
    "xlsx": _excel,
    "json": _json,
    "jsonl": _json_lines,
    "parquet": _parquet,
}
UNREADABLE_UNTIL_CLOSED = ("xlsx", "parquet")
