"""Excel workbooks, new and old."""

import functools
import io
import warnings
from collections.abc import Iterator
from typing import Any

from ..errors import BabelscopeError
from . import limits
from .archives import opened_zip
from .cells import cell_text
from .escapes import unescape_controls
from .headers import Row
from .source import Source
from .workbooks import Sheets

OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"

# openpyxl warns of styles and extensions that it skips, and that we have no use for.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def xlsx_sheets(source: Source) -> Sheets:
    import openpyxl

    with opened_zip(source) as archive:
        limits.check_members(source.name, archive.infolist())

    @functools.cache
    def book(results: bool) -> Any:
        return openpyxl.load_workbook(
            source.reader(), read_only=True, data_only=results, keep_links=False
        )

    def grid(title: str, results: bool) -> Iterator[tuple[int, Any]]:
        sheet = book(results)[title]
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
        yield from enumerate(sheet.iter_rows(), 1)

    def rows(title: str) -> Iterator[Row]:
        results = grid(title, True)  # read only if there is a formula
        for line, typed in grid(title, False):
            limits.check_rows(source.name, line)
            cells = list(typed)
            if any(cell.data_type == "f" for cell in cells):
                cells = list(map(_result, cells, next(row for at, row in results if at == line)))
            while cells and cells[-1].value is None and cells[-1].data_type == "n":
                cells.pop()
            yield Row(line, list(map(_xlsx_text, cells)))

    titles = [sheet.title for sheet in book(False).worksheets if sheet.sheet_state == "visible"]
    return lambda: ((title, rows(title)) for title in titles)


def _result(formula: Any, result: Any) -> Any:
    """A formula that has no result was most likely a message, such as `=D` or `-you`."""
    failed = result.data_type == "e" or (result.value is None and result.data_type == "n")
    return formula if failed else result


def _xlsx_text(cell: Any) -> str:
    if type(cell.value) is int and not cell.number_format.strip("0"):
        return str(cell.value).zfill(len(cell.number_format))  # 7, shown as 007
    return unescape_controls(cell_text(cell.value))


def xls_sheets(source: Source) -> Sheets:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=source.reader().read(),
            logfile=io.StringIO(),  # else its warnings go to standard output, among our table
            on_demand=True,
            ragged_rows=True,
        )
    except xlrd.biffh.XLRDError as error:
        raise BabelscopeError(
            f"{source.name} is protected by a password, or is an Office file but no workbook. "
            "Save the table as CSV or .xlsx, without a password."
        ) from error

    def text(cell: Any) -> str:
        match cell.ctype:
            case xlrd.XL_CELL_DATE:
                return cell_text(xlrd.xldate_as_datetime(cell.value, book.datemode))
            case xlrd.XL_CELL_BOOLEAN:
                return cell_text(bool(cell.value))
            case xlrd.XL_CELL_ERROR:
                return str(xlrd.error_text_from_code[cell.value])
            case xlrd.XL_CELL_NUMBER if cell.value.is_integer():
                return str(int(cell.value))
            case _:
                return cell_text(cell.value)

    def sheets() -> Iterator[tuple[str, Iterator[Row]]]:
        for at in range(book.nsheets):
            sheet = book.sheet_by_index(at)
            if sheet.visibility == 0:
                cells = (list(map(text, row)) for row in sheet.get_rows())
                yield sheet.name, (Row(*numbered) for numbered in enumerate(cells, 1))
            book.unload_sheet(at)

    return sheets
