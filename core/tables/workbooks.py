"""Excel and OpenDocument workbooks: choosing the sheet, and its cells as they were shown."""

import functools
import io
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from ..wording import listed, quoted
from . import limits
from .columns import BARE_TEXT_NAMES, ID_NAMES, LABEL_NAMES, bare, count_familiar
from .grid import TOP_ROWS, Cells, filled, find_header, table_of, without_last_blanks
from .source import Source, reading
from .table import Table, cell_text, empty
from .writers import unescape_controls

Cell = tuple[object, str | None]
"""A value, and its number format where that is known."""
Sheet = Callable[[], Iterator[list[Cell]]]

# openpyxl warns of styles and extensions that it skips, and that we have no use for.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def is_workbook(source: Source) -> bool:
    parts = {"content.xml", "xl/workbook.xml", "xl/workbook.bin"}
    is_old_office = source.content.startswith(b"\xd0\xcf\x11\xe0")
    return is_old_office or not parts.isdisjoint(source.member_names())


def read_workbook(source: Source, expected: Collection[str]) -> Table:
    name = source.name
    if parts := source.member_names():
        source.check_members(parts)
    with reading(name, "workbook"):
        titles, sheets = (_xlsx if "xl/workbook.xml" in parts else _other_workbook)(source)
        tops = {
            title: [list(map(_shown, row)) for row in islice(sheet(), TOP_ROWS)]
            for title, sheet in sheets.items()
        }
        if not (used := [title for title, top in tops.items() if any(map(filled, top))]):
            raise empty(name)
        chosen = max(used, key=lambda title: _promise(tops[title], expected))
        rows, values = _read_sheet(name, sheets[chosen])
    table = table_of(name, lambda: iter(rows), expected, values=values)
    if others := [title for title in used if title != chosen]:
        table = table.after([f"Read the sheet {quoted(chosen)}, not {listed(others)}."])
    return replace(table, left_out="its other sheets") if others or titles - tops.keys() else table


def _promise(top: list[Cells], expected: Collection[str]) -> tuple[bool, bool, int]:
    """Columns that the user named count most, then texts: a legend has `id` and `label` too."""
    at = find_header(top)
    header = set(map(bare, top[at]))
    others = [cell for cell in top[at] if cell and bare(cell) not in (*ID_NAMES, *LABEL_NAMES)]
    has_texts = not BARE_TEXT_NAMES.isdisjoint(header) or count_familiar(others) > 0
    return (
        not header.isdisjoint(map(bare, expected)),
        has_texts and any(map(filled, top[at + 1 :])),
        min(2, count_familiar(top[at])),
    )


def _read_sheet(name: str, sheet: Sheet) -> tuple[list[Cells], dict[int, dict[str, Cell]]]:
    """Rows of one width, and by column what each text stood for, if it was not text."""
    rows, width, size = [], 0, 0
    values: dict[int, dict[str, Cell]] = defaultdict(dict)
    for row in sheet():
        rows.append(texts := list(map(_shown, row)))
        if row:  # formatting alone makes rows exist far below the table
            width, size = max(width, len(row)), size + sum(map(len, texts))
            limits.check_shape(name, len(rows), width)
            limits.check_unpacked_size(name, size)
        for at, cell in enumerate(row):
            if not isinstance(cell[0], str | None):
                values[at][texts[at]] = cell
    return [row and row + [""] * (width - len(row)) for row in without_last_blanks(rows)], values


def _shown(cell: Cell) -> str:
    value, number_format = cell
    if type(value) is int and number_format and not number_format.strip("0"):
        return str(value).zfill(len(number_format))  # 7, shown as 007
    return cell_text(value)


def _xlsx(source: Source) -> tuple[set[str], dict[str, Sheet]]:
    """Every title, and the visible sheets. calamine would give no formulas or number formats."""
    import openpyxl

    @functools.cache
    def book(results: bool) -> Any:
        file = io.BytesIO(source.content)
        return openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)

    def numbered(title: str, results: bool) -> Iterator[tuple[int, Any]]:
        sheet = book(results)[title]
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
        yield from enumerate(sheet.iter_rows())

    def rows(title: str) -> Iterator[list[Cell]]:
        results = numbered(title, True)  # read only if there is a formula
        for line, typed in numbered(title, False):
            limits.check_shape(source.name, rows=line)
            cells = list(typed)
            if any(cell.data_type == "f" for cell in cells):
                cells = list(map(_result, cells, next(row for at, row in results if at == line)))
            while cells and cells[-1].value is None and cells[-1].data_type == "n":
                cells.pop()
            yield [
                (unescape_controls(cell.value), None)
                if isinstance(cell.value, str)
                else (cell.value, cell.number_format)
                for cell in cells
            ]

    visible = [sheet.title for sheet in book(False).worksheets if sheet.sheet_state == "visible"]
    return set(book(False).sheetnames), {title: functools.partial(rows, title) for title in visible}


def _result(formula: Any, result: Any) -> Any:
    """A formula that has no result was most likely a message, such as `=D` or `-you`."""
    failed = result.data_type == "e" or (result.value is None and result.data_type == "n")
    return formula if failed else result


def _other_workbook(source: Source) -> tuple[set[str], dict[str, Sheet]]:
    from python_calamine import SheetVisibleEnum, load_workbook

    book = load_workbook(io.BytesIO(source.content))

    def rows(title: str) -> Iterator[list[Cell]]:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        limits.check_shape(source.name, sheet.height, sheet.width)
        for row in sheet.to_python(skip_empty_area=False):
            values = [int(v) if isinstance(v, float) and v.is_integer() else v for v in row]
            yield [(value, None) for value in values] if set(values) != {""} else []

    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    return set(book.sheet_names), {title: functools.partial(rows, title) for title in visible}
