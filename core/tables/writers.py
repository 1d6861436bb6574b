"""A table as the bytes of each output format. No message becomes a spreadsheet formula."""

import codecs
import csv
import io
import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..errors import BabelscopeError
from ..wording import printable
from .table import SheetValues, first_longer

FORMATS = ("csv", "tsv", "xlsx", "json", "jsonl", "parquet")
APPENDABLE = ("csv", "tsv", "json", "jsonl")
JSON_CLOSING = b"\n]\n"

_EXCEL_MAX_ROWS = 1_048_576
_EXCEL_MAX_CHARACTERS = 32_767
# Apostrophes that were typed get one more, so that the guard can always be taken off again.
_NEEDS_GUARD = re.compile(r"'*(?!-\d+(?:\.\d+)?(?:[eE][-+]?\d+)?\Z)\s*[=+\-@]")
_XML_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_XML_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")


def table_bytes(frame: pd.DataFrame, format: str) -> bytes:
    match format:
        case "xlsx":
            return _excel(frame)
        case "parquet":
            # A Parquet column has one type, so one that mixes numbers and text becomes text.
            kinds = {name: pd.api.types.infer_dtype(column) for name, column in frame.items()}
            mixed = [name for name, kind in kinds.items() if kind.startswith(("mixed", "empty"))]
            plain = pd.DataFrame(frame).astype(dict.fromkeys(mixed, "str"))
            return plain.to_parquet(index=False)
        case "tsv":
            needs_quotes = re.search('["\t\r\n]', "".join(_texts(frame))) is not None
            return _spreadsheet_text(frame, "\t", True, quote_header=needs_quotes)
        case "csv" | "json" | "jsonl":
            return rows_bytes(frame, format, True) + (JSON_CLOSING if format == "json" else b"")
    raise BabelscopeError(f"Cannot write '{format}'. Choose from: {', '.join(FORMATS)}.")


def rows_bytes(frame: pd.DataFrame, format: str, is_first: bool) -> bytes:
    """Some rows of a format that can be appended to. A JSON array is left open."""
    if format in ("csv", "tsv"):
        separator = "," if format == "csv" else "\t"
        return _spreadsheet_text(frame, separator, is_first, quote_header=format == "tsv")
    header, rows = _plain_rows(frame)
    records = [json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows]
    if format == "jsonl":
        return "".join(f"{record}\n" for record in records).encode()
    return (("[\n" if is_first else ",\n") + ",\n".join(records)).encode()


def piped_bytes(frame: pd.DataFrame, is_first: bool, to_terminal: bool) -> bytes:
    """Plain CSV. For another program its text is unchanged."""
    frame = _with_texts(frame, printable) if to_terminal else frame
    # csv quotes only the line ends that it writes, and a bare carriage return splits a row.
    quoting: Any = csv.QUOTE_NONNUMERIC if "\r" in "".join(_texts(frame)) else csv.QUOTE_MINIMAL
    return frame.to_csv(index=False, header=is_first, lineterminator="\n", quoting=quoting).encode()


def guard_formula(text: str) -> str:
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _NEEDS_GUARD.match(text) else text


def _spreadsheet_text(
    frame: pd.DataFrame, separator: str, is_first: bool, quote_header: bool
) -> bytes:
    """A quoted header tells a reader that a TSV's quotes are not part of its text."""
    frame = _with_texts(frame, guard_formula)
    options: dict[str, Any] = {"sep": separator, "index": False, "lineterminator": "\r\n"}
    quoting: Any = csv.QUOTE_ALL if quote_header else csv.QUOTE_MINIMAL
    header: str = frame[:0].to_csv(quoting=quoting, **options)
    opening = codecs.BOM_UTF8 + header.encode()  # Excel needs the mark to read UTF-8
    rows: str = frame.to_csv(header=False, **options)
    return (opening if is_first else b"") + rows.encode()


def _with_texts(frame: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    def changed(value: Any) -> Any:
        return change(value) if isinstance(value, str) else value

    columns = {
        changed(name): column.map(changed) if column.dtype.kind == "O" else column
        for name, column in frame.reset_index(drop=True).items()
    }
    return pd.DataFrame(columns)


def _texts(frame: pd.DataFrame) -> list[str]:
    cells = (cell for name, column in frame.items() for cell in (name, *column.tolist()))
    return [cell for cell in cells if isinstance(cell, str)]


def _plain_rows(frame: pd.DataFrame) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The header, and rows of Python's own strings, numbers, booleans and None."""

    def plain(value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        is_number = isinstance(value, int) or (isinstance(value, float) and np.isfinite(value))
        return value if is_number or value is None else str(value)

    columns = []
    for _, column in frame.items():
        if column.dtype == "float32":
            column = column.astype(str).astype(float)  # 0.8, and not 0.800000011920929
        columns.append(map(plain, column.astype(object).where(column.notna(), None)))
    return list(map(str, frame.columns)), list(zip(*columns, strict=True))


# Excel


def excel_holds(rows: int, longest_text: float) -> bool:
    """`rows` counts the header. A table with no rows may give NaN for its longest text."""
    return not (rows > _EXCEL_MAX_ROWS or longest_text > _EXCEL_MAX_CHARACTERS)


def check_fits_excel(frame: pd.DataFrame) -> None:
    advice = "Write this table as CSV or Parquet."
    if len(frame) >= _EXCEL_MAX_ROWS:
        raise BabelscopeError(f"Excel holds at most {_EXCEL_MAX_ROWS - 1:,} rows. {advice}")
    if row := first_longer(_with_texts(frame, _escape_controls), _EXCEL_MAX_CHARACTERS):
        raise BabelscopeError(
            f"Data row {row:,} has a text of more than {_EXCEL_MAX_CHARACTERS:,} characters, which "
            f"Excel cannot hold. {advice}"
        )


def _excel(frame: pd.DataFrame) -> bytes:
    """Cell by cell, since `DataFrame.to_excel` makes a formula of `=1+1`."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    check_fits_excel(frame)
    book, content = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("Babelscope")

    def cell(value: Any, originals: dict[str, tuple[Any, str | None]]) -> Any:
        if not isinstance(value, str):
            return value
        original, number_format = originals.get(value, (_escape_controls(value), None))
        made = WriteOnlyCell(sheet, original)
        if number_format:
            made.number_format = number_format
        if isinstance(original, str):
            made.data_type = "s"
        return made

    header, rows = _plain_rows(frame)
    originals = [SheetValues.of(frame).get(name, {}) for name in header]
    sheet.append([cell(name, {}) for name in header])
    for row in rows:
        sheet.append(list(map(cell, row, originals)))
    book.save(content)
    return content.getvalue()


def _escape_controls(text: str) -> str:
    """Excel's spelling of the characters that XML cannot hold, such as `_x000D_`."""
    return _XML_UNSAFE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescape_controls(text: str) -> str:
    return _XML_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
