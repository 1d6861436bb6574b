"""CSV, TSV and plain lines of text."""

import csv
import io
import re
from contextlib import suppress

import pandas as pd

from ...errors import BabelscopeError
from .separators import guess_layout, layout_with
from .table import Row, Table, find_header, table_from_rows

SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')


def read_lines(text: str) -> Table:
    return Table(pd.DataFrame({"text": split_lines(text)}, dtype=str))


def read_delimited(name: str, text: str, usual_separator: str) -> Table:
    if hint := SEPARATOR_HINT.match(text):
        # Its line end stays, so that errors count lines as an editor does.
        text = text[hint.end() :]
        layout = layout_with(text, hint[1])
    else:
        layout = guess_layout(text, usual_separator)
    separator, header = layout.separator, layout.header.cells

    if len(header) <= 1:
        rows = _single_column(name, text, separator)
    elif separator == "\t":
        rows = _tab_rows(name, text)
    else:
        # `text, label` shows that the space after each separator is only for the eye.
        spaced = all(cell.startswith(" ") for cell in header[1:])
        rows = _quoted_rows(name, text, separator, spaced=spaced)
    return table_from_rows(name, rows)


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves U+2028 and its like inside a message."""
    lines = re.split(r"\r*\n" if "\n" in text else "\r", text)
    return lines if lines[-1] else lines[:-1]


def _single_column(name: str, text: str, separator: str) -> list[Row]:
    """A list typed under one header has no use for separators, so its commas are text."""
    with suppress(BabelscopeError):
        rows = _quoted_rows(name, text, separator)
        if all(len(row.cells) <= 1 for row in rows):
            return rows
    return [Row(number, [_unquoted(line)]) for number, line in enumerate(split_lines(text), 1)]


def _tab_rows(name: str, text: str) -> list[Row]:
    """Spreadsheets quote a TSV's cells as in CSV; to most other programs a quote is just text."""
    typed = [Row(number, line.split("\t")) for number, line in enumerate(split_lines(text), 1)]
    if '"' not in text:
        return typed
    header, *body = typed[find_header(typed) :]
    if header.cells[0].startswith('"'):
        return _quoted_rows(name, text, "\t")
    if all(len(row.cells) == len(header.cells) for row in body if row.filled):
        # Each line is a whole row, so only a doubled quote shows that cells were quoted.
        with_quotes = [cell for row in body for cell in row.cells if '"' in cell]
        escaped = any('""' in cell for cell in with_quotes)
        if not (escaped and all(map(_QUOTED_CELL.fullmatch, with_quotes))):
            return typed
    return _quoted_rows(name, text, "\t")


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
