"""Excel workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import openpyxl

from ...errors import BabelscopeError
from .cells import cell_text
from .columns import count_familiar
from .escapes import unescape_controls
from .source import check_unpacked_size, damaged
from .table import Row, Table, empty, find_header, table_from_rows
from .wording import listed, quoted

_MAX_CELLS = 20_000_000


def read_excel(name: str, content: bytes) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_unpacked_size(name, sum(member.file_size for member in archive.infolist()))
        # openpyxl warns of styles and extensions that it skips, and that we have no use for.
        with warnings.catch_warnings(action="ignore"):
            sheets = {title: rows for title, rows in _sheets(name, content) if rows}
    except BabelscopeError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        raise damaged(name, "Excel workbook", error) from error
    if not sheets:
        raise empty(name)
    # The first sheet is often a cover page.
    chosen = max(sheets, key=lambda title: _has_familiar_header(sheets[title]))
    table = table_from_rows(name, sheets.pop(chosen))
    return table.after(
        [f"Read the sheet {quoted(chosen)}, not {listed(sheets)}."] if sheets else []
    )


def _has_familiar_header(rows: list[Row]) -> bool:
    return count_familiar(rows[find_header(rows)].cells) > 0


def _sheets(name: str, content: bytes) -> Iterator[tuple[str, list[Row]]]:
    with (
        closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True)) as typed,
        closing(
            openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        ) as shown,
    ):
        for sheet in typed.worksheets:
            if sheet.sheet_state == "visible":
                yield sheet.title, _rows(name, sheet, shown[sheet.title])


def _rows(name: str, typed: Any, shown: Any) -> list[Row]:
    grid = _grid(typed)
    if any(cell.data_type == "f" for row in grid for cell in row):
        grid = [list(map(_result, *rows)) for rows in zip(grid, _grid(shown), strict=True)]
    # Formatting alone makes cells exist far beyond the data.
    for row in grid:
        while row and row[-1].value is None and row[-1].data_type == "n":
            row.pop()
    while grid and not grid[-1]:
        grid.pop()
    width = max(map(len, grid), default=0)
    if width * len(grid) > _MAX_CELLS:
        raise BabelscopeError(
            f"The sheet {quoted(typed.title)} of {name} spans more than {_MAX_CELLS:,} cells. "
            "Clear any stray cells far from the table, or save it as CSV."
        )
    return [
        Row(line, [unescape_controls(cell_text(c.value)) for c in row] + [""] * (width - len(row)))
        for line, row in enumerate(grid, 1)
    ]


def _grid(sheet: Any) -> list[list[Any]]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
    return [list(row) for row in sheet.iter_rows()]


def _result(formula: Any, result: Any) -> Any:
    """A formula that has no result was most likely a message, such as `=D` or `-you`."""
    failed = result.data_type == "e" or (result.value is None and result.data_type == "n")
    return formula if failed else result
