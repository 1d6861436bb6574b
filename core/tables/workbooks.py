"""What all kinds of workbook share: choosing the sheet, and where its table ends."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import islice

from ..errors import BabelscopeError
from ..languages import find_language
from ..wording import listed, quoted
from . import limits
from .columns import ID_NAMES, TEXT_NAMES, bare, count_familiar
from .headers import Row, find_header, top_rows
from .rows import Grid, chunks_of_grid
from .source import damaged
from .table import Chunks, empty, noted

Sheets = Callable[[], Iterator[tuple[str, Iterator[Row]]]]
"""Gives each visible sheet's title and rows. Empty rows may be left out."""


def workbook_reader(
    name: str, kind: str, load: Callable[[], Sheets], expected: Collection[str]
) -> Callable[[], Chunks]:
    with _reading(name, kind):
        sheets = load()
        found = {
            at: (title, _promise(top, expected))
            for at, (title, rows) in enumerate(sheets())
            if (top := top_rows(rows))
        }
    if not found:
        raise empty(name)
    # The first sheet is often a cover page.
    chosen = max(found, key=lambda at: found[at][1])
    title, _ = found.pop(chosen)
    others = [other for other, _ in found.values()]
    notes = [f"Read the sheet {quoted(title)}, not {listed(others)}."] if others else []

    def rows() -> Iterator[Row]:
        with _reading(name, kind):
            for _, filled in islice(sheets(), chosen, chosen + 1):
                yield from _with_gaps(name, filled)

    return lambda: noted(notes, chunks_of_grid(name, Grid(rows(), is_sheet=True), expected))


def _promise(top: list[Row], expected: Collection[str]) -> tuple[bool, bool, int]:
    """Columns that the user named count most, then texts: a legend has `id` and `label` too."""
    cells = {bare(cell) for row in top for cell in row.cells}
    start = find_header(top)
    header = top[start].cells
    languages = [cell for cell in header if bare(cell) not in ID_NAMES and find_language(cell)]
    has_texts = not set(map(bare, TEXT_NAMES)).isdisjoint(map(bare, header)) or (
        len(languages) > 1 and count_familiar(languages) > 0
    )
    return (
        not cells.isdisjoint(map(bare, expected)),
        has_texts and any(row.filled for row in top[start + 1 :]),
        min(2, max(count_familiar(row.cells) for row in top)),
    )


def _with_gaps(name: str, rows: Iterator[Row]) -> Iterator[Row]:
    """Formatting alone makes rows exist far below the table, so only gaps inside it count."""
    expected_line = 1
    for row in rows:
        limits.check_rows(name, row.line)
        if row.cells:
            yield from (Row(line, []) for line in range(expected_line, row.line))
            yield row
            expected_line = row.line + 1


@contextmanager
def _reading(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except BabelscopeError:
        raise
    except Exception as error:  # the libraries have no one error class for a damaged file
        raise damaged(name, kind, error) from error
