"""CSV, TSV and plain lines of text."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice

from ..errors import BabelscopeError
from .decoding import Text
from .headers import Row, find_header, top_rows
from .rows import Grid
from .separators import guess_layout, layout_with

SEPARATOR_HINT = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"(?:[^"]++|"")*+"')


def plain_lines(text: Text) -> Callable[[], Grid]:
    def rows() -> Iterator[Row]:
        return (Row(n, [line] if line.strip() else []) for n, line in enumerate(text.lines(), 1))

    return lambda: Grid(rows(), headings=["text"])


def delimited(text: Text, usual_separator: str) -> Callable[[], Grid]:
    """Settles how the file is laid out, and returns a way to read it."""
    if hint := SEPARATOR_HINT.match(text.head):
        layout = layout_with(text.head[hint.end() :], hint[1])
    else:
        layout = guess_layout(text.head, usual_separator)
    separator, skipped = layout.separator, int(bool(hint))

    rows: Callable[[], Iterator[Row]] = partial(_quoted_rows, text, separator)
    if layout.is_list:
        # A list typed under one header has no use for separators, so its commas are text.
        if not _is_one_quoted_column(islice(rows(), skipped, None)):
            rows = partial(_whole_lines, text)
    elif separator == "\t":
        if not (text.has_quotes and _quotes_its_cells(islice(_tab_rows(text), skipped, None))):
            rows = partial(_tab_rows, text)
    elif all(cell.startswith(" ") for cell in layout.header.cells[1:]):
        # `text, label` shows that the space after each separator is only for the eye.
        rows = partial(_quoted_rows, text, separator, spaced=True)
    # Our own exports start with UTF-8's byte order mark. In other files an apostrophe was typed.
    is_guarded = text.encoding == "UTF-8" and text.mark_bytes > 0
    return lambda: Grid(islice(rows(), skipped, None), is_guarded=is_guarded)


class _OpenQuoteError(BabelscopeError):
    pass


def _is_one_quoted_column(rows: Iterator[Row]) -> bool:
    try:
        return all(len(row.cells) <= 1 for row in rows)
    except _OpenQuoteError:
        return False


def _quotes_its_cells(typed: Iterator[Row]) -> bool:
    """Spreadsheets quote a TSV's cells as in CSV; to most other programs a quote is just text."""
    top = top_rows(typed)
    header, *body = top[find_header(top) :] or [Row(1, [])]
    if any(cell.startswith('"') for cell in header.cells):
        return True
    all_well_quoted, any_escaped, quoted_for_commas = True, False, True
    for row in chain(body, typed):
        if not _is_whole(row.cells, header.cells) and row.filled:
            return True
        for cell in row.cells:
            if '"' in cell:
                all_well_quoted = all_well_quoted and bool(_QUOTED_CELL.fullmatch(cell))
                any_escaped = any_escaped or '""' in cell
            quoted_for_commas = quoted_for_commas and ('"' in cell) == ("," in cell)
    # Each line is a whole row. What is left to go by is a doubled quote, or Excel's habit of
    # quoting exactly the cells that hold a comma.
    return all_well_quoted and (any_escaped or quoted_for_commas)


def _is_whole(cells: list[str], headings: list[str]) -> bool:
    """Whether a line is a full row, give or take tabs at its end or at the header's."""
    if len(cells) >= len(headings):
        return not "".join(cells[len(headings) :]).strip()
    return _used_width(cells) >= max(2, _used_width(headings))


def _used_width(cells: list[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _whole_lines(text: Text) -> Iterator[Row]:
    for number, line in enumerate(text.lines(), 1):
        yield Row(number, [_unquoted(line)] if line else [])


def _tab_rows(text: Text) -> Iterator[Row]:
    return (Row(number, line.split("\t")) for number, line in enumerate(text.lines(), 1))


def _quoted_rows(text: Text, separator: str, *, spaced: bool = False) -> Iterator[Row]:
    lines = text.ended_lines()
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=spaced)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise _OpenQuoteError(
            f"Line {line:,} of {text.name} opens a quote that does not close at the end of its "
            'cell. Put the whole cell in double quotes, and double any quote inside it ("").'
        ) from error


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(cell) else cell
