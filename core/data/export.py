"""Writing tables, in such a way that no message becomes a spreadsheet formula."""

import csv
import io
import json
import math
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ..errors import BabelscopeError
from ..files import atomic_path
from .readers.escapes import escape_controls, guard_formula

_EXCEL_MAX_ROWS = 1_048_575  # below the header
_EXCEL_MAX_CHARACTERS = 32_767


def table_bytes(frame: pd.DataFrame, format: str) -> bytes:
    if format not in _WRITERS:
        raise BabelscopeError(f"Cannot write '{format}'. Choose from: {', '.join(FORMATS)}.")
    return _WRITERS[format](frame)


def write_table(frame: pd.DataFrame, path: Path | None) -> None:
    """To `path` in the format of its extension, or else as CSV to standard output."""
    if path is None:
        _write_standard_output(frame)
        return
    check_output(path)
    content = table_bytes(frame, _format_of(path))
    try:
        with atomic_path(path) as scratch:
            scratch.write_bytes(content)
    except OSError as error:
        raise _unwritable(path, error.strerror) from error


def check_output(path: Path | None) -> None:
    """Refuses, before any long work, what `write_table` would refuse after it."""
    if path is None:
        return
    if _format_of(path) not in FORMATS:
        raise BabelscopeError(
            f"Cannot tell a format from the name {path}. End it in one of: .{', .'.join(FORMATS)}."
        )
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


def _write_standard_output(frame: pd.DataFrame) -> None:
    # csv quotes only the line ends that it writes, and a bare carriage return would split a row.
    quoting = _quoting(frame, all_text_if_any_of="\r")
    content = frame.to_csv(index=False, lineterminator="\n", quoting=quoting).encode()
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)  # as bytes, since the console may not be set to UTF-8
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # `| head` has seen enough, which is no mistake of the user's
    except OSError as error:
        raise _unwritable("standard output", error.strerror) from error


def _quoting(frame: pd.DataFrame, *, all_text_if_any_of: str) -> Literal[0, 2]:
    cells = (cell for _, column in frame.items() for cell in column.tolist())
    characters = set("".join(cell for cell in cells if isinstance(cell, str)))
    return csv.QUOTE_MINIMAL if characters.isdisjoint(all_text_if_any_of) else csv.QUOTE_NONNUMERIC


def _delimited(frame: pd.DataFrame, separator: str) -> bytes:
    def guarded(value: object) -> object:
        return guard_formula(value) if isinstance(value, str) else value

    header, rows = _plain(frame)
    # A quoted header tells a reader that a TSV's quotes are not part of its text.
    quoting = _quoting(frame, all_text_if_any_of='"\t\r\n' if separator == "\t" else "")
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows(map(guarded, row) for row in (header, *rows))
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8


def _excel(frame: pd.DataFrame) -> bytes:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    header, rows = _plain(frame)
    cells = [[escape_controls(v) if isinstance(v, str) else v for v in r] for r in (header, *rows)]
    longest = max((len(v) for row in cells for v in row if isinstance(v, str)), default=0)
    if len(rows) > _EXCEL_MAX_ROWS or longest > _EXCEL_MAX_CHARACTERS:
        raise BabelscopeError(
            f"Excel holds at most {_EXCEL_MAX_ROWS:,} rows and {_EXCEL_MAX_CHARACTERS:,} "
            "characters in a cell. Write this table as CSV or Parquet."
        )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Babelscope")

    def text_cell(text: str) -> object:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # else `=1+1` is a formula and `#N/A` an error
        return cell

    for row in cells:
        sheet.append([text_cell(value) if isinstance(value, str) else value for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _json(frame: pd.DataFrame) -> bytes:
    return ("[\n" + ",\n".join(_json_records(frame)) + "\n]\n").encode()


def _json_lines(frame: pd.DataFrame) -> bytes:
    return "".join(f"{record}\n" for record in _json_records(frame)).encode()


def _json_records(frame: pd.DataFrame) -> list[str]:
    header, rows = _plain(frame)
    return [json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows]


def _parquet(frame: pd.DataFrame) -> bytes:
    # A Parquet column has one type, so one that mixes numbers and text becomes text.
    mixed = [
        name
        for name, column in frame.items()
        if pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer")
    ]
    return frame.astype(dict.fromkeys(mixed, "str")).to_parquet(index=False)


def _plain(frame: pd.DataFrame) -> tuple[list[str], list[tuple[object, ...]]]:
    """The header, and rows of Python's own strings, numbers, booleans and None."""
    columns = [_plain_column(column) for _, column in frame.items()]
    return list(map(str, frame.columns)), list(zip(*columns, strict=True))


def _plain_column(column: pd.Series) -> list[object]:
    if column.dtype == "float32":
        column = column.astype(str).astype(float)  # 0.8, and not 0.800000011920929
    return [
        None if missing else _plain_value(value)
        for value, missing in zip(column.tolist(), column.isna(), strict=True)
    ]


def _plain_value(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)


_WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    "csv": partial(_delimited, separator=","),
    "tsv": partial(_delimited, separator="\t"),
    "xlsx": _excel,
    "json": _json,
    "jsonl": _json_lines,
    "parquet": _parquet,
}
FORMATS = tuple(_WRITERS)
