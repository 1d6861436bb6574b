"""CSV, TSV and plain lines of text."""

import csv
import io
import re

import pandas as pd

from ...errors import BabelscopeError
from .separators import guess_layout
from .table import Row, Table, find_header, table_from_rows

SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')


def read_lines(text: str) -> Table:
    return Table(pd.DataFrame({"text": split_lines(text)}, dtype=str))


def read_delimited(name: str, text: str, usual_separator: str) -> Table:
    if hint := SEPARATOR_HINT.match(text):
        # Its line end stays, so that errors count lines as an editor does.
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = guess_layout(text, usual_separator).separator
    rows = _tab_rows(name, text) if separator == "\t" else _csv_rows(name, text, separator)
    return table_from_rows(name, rows)


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves U+2028 and its like inside a message."""
    lines = re.split(r"\r*\n" if "\n" in text else "\r", text)
    return lines if lines[-1] else lines[:-1]


def _csv_rows(name: str, text: str, separator: str) -> list[Row]:
    typed = _rows_as_typed(text, separator)
    header = typed[find_header(typed)].cells if typed else []
    # `text, label` shows that the space after each separator is only for the eye.
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    if len(header) == 1:
        return _single_column(name, text, separator, typed)
    return _quoted_rows(name, text, separator, spaced=spaced)


def _single_column(name: str, text: str, separator: str, typed: list[Row]) -> list[Row]:
    """A list typed under one header has no use for separators, so its commas are text."""
    try:
        rows = _quoted_rows(name, text, separator)
    except BabelscopeError:
        rows = typed
    if rows is not typed and all(len(row.cells) <= 1 for row in rows):
        return rows
    return [Row(row.line, [_unquoted(separator.join(row.cells))]) for row in typed]


def _tab_rows(name: str, text: str) -> list[Row]:
    """Spreadsheets quote a TSV's cells as in CSV; to most other programs a quote is just text."""
    typed = _rows_as_typed(text, "\t")
    if '"' not in text:
        return typed
    header, *body = typed[find_header(typed) :]
    if header.cells[0].startswith('"'):
        return _quoted_rows(name, text, "\t")
    if len(header.cells) == 1:
        return _single_column(name, text, "\t", typed)
    if all(len(row.cells) == len(header.cells) for row in body if row.filled):
        with_quotes = [cell for row in body for cell in row.cells if '"' in cell]
        escaped = any('""' in cell for cell in with_quotes)
        if not (escaped and all(map(_QUOTED_CELL.fullmatch, with_quotes))):
            return typed
    return _quoted_rows(name, text, "\t")


def _rows_as_typed(text: str, separator: str) -> list[Row]:
    return [Row(number, line.split(separator)) for number, line in enumerate(split_lines(text), 1)]


def _quoted_rows(name: str, text: str, separator: str, *, spaced: bool = False) -> list[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=spaced)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise BabelscopeError(
            f"Line {line:,} of {name} opens a quote that does not close at the end of its cell. "
            'Put the whole cell in double quotes, and double any quote inside it ("").'
        ) from error
    return rows


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(cell) else cell
