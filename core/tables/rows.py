"""From rows of cells to a table, accounting for everything that is left out."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat, zip_longest

import pandas as pd

from ..errors import BabelscopeError
from ..wording import counted, quoted
from . import limits
from .columns import bare
from .escapes import unguard_formula
from .headers import Row, cells_below, find_header, is_doubtful, is_header, top_rows
from .table import Chunks, Table, batched, closing_chunk, empty


@dataclass(frozen=True)
class Grid:
    """The rows of a text file or a sheet, before anything is known about them."""

    rows: Iterator[Row]
    headings: list[str] | None = None
    """For a format that has no header."""
    is_sheet: bool = False
    """A sheet's rows end at their last value. In a text file, a short row is a fault."""
    is_guarded: bool = False
    """Whether an apostrophe before a formula is one of ours."""


def chunks_of_grid(name: str, grid: Grid, expected: Collection[str] = ()) -> Chunks:
    """`expected` are headers that the user has named."""
    reading = _Reading(name, grid)
    body = grid.rows if grid.headings else reading.below_header(expected)
    reading.headings = grid.headings or reading.headings
    for batch in batched(reading.kept(body), lambda cells: len(cells) + sum(map(len, cells))):
        yield Table(reading.frame_of(batch))
        reading.last_row = batch[-1]
    yield reading.closing()


@dataclass
class _Reading:
    name: str
    grid: Grid
    headings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unnamed: set[int] = field(default_factory=set)
    """The columns that have values but no heading."""
    last_row: list[str] = field(default_factory=list)
    empty_rows: int = 0
    repeated_headers: int = 0
    unguarded: int = 0

    def below_header(self, expected: Collection[str]) -> Iterator[Row]:
        top = top_rows(self.grid.rows)
        if not top:
            raise empty(self.name)
        if self.grid.is_sheet:
            width = max(len(row.cells) for row in top)
            top = [Row(n, cells and cells + [""] * (width - len(cells))) for n, cells in top]
        start = find_header(top)
        line, cells = top[start]
        if titles := [row for row in top[:start] if row.filled]:
            title = quoted(" ".join(titles[0].cells))
            self.notes.append(f"Skipped {counted(len(titles), 'line')} above the header: {title}.")
        below = cells_below(top, start)
        if not is_header(cells, below, expected):
            self.headings = [_unnamed(at) for at in range(len(cells))] if cells[1:] else ["text"]
            self.notes.append(f"Found no header, so the first row is {quoted(' '.join(cells))}.")
            return chain(top[start:], self.grid.rows)
        if not expected and is_doubtful(cells, below):
            fix = "names the columns" if cells[1:] else "says 'text'"
            self.notes.append(
                f"Took the first line, {quoted(' '.join(cells))}, as the header. "
                f"If it is a message, put a line that {fix} above it."
            )
        self.headings = list(map(unguard_formula, cells)) if self.grid.is_guarded else cells
        for heading, count in Counter(self.headings).items():
            if count > 1 and heading.strip():
                raise BabelscopeError(
                    f"Line {line:,} of {self.name}, the header, has {count} columns called "
                    f"{quoted(heading)}. Give each column a name of its own."
                )
        return chain(top[start + 1 :], self.grid.rows)

    def kept(self, rows: Iterable[Row]) -> Iterator[list[str]]:
        headings, width = self.headings, len(self.headings)
        named = max(at for at, heading in enumerate(headings, 1) if heading.strip())
        limits.check_columns(self.name, named)
        blank_lines = 0
        for line, cells in rows:
            text = "".join(cells)
            # With one column, a blank row is an empty message, unless it only ends the file.
            if width == 1 and not cells:
                blank_lines += 1
            elif width > 1 and not text.strip():
                self.empty_rows += 1
            elif (
                width > 1 and cells[1:] == headings[1:] and cells[0].lstrip("\ufeff") == headings[0]
            ):
                self.repeated_headers += 1
            else:
                yield from repeat([""], blank_lines)
                blank_lines = 0
                if len(text) > limits.MAX_CELL_CHARACTERS:
                    place = f"Line {line:,} of {self.name}"
                    limits.check_cell_length(place, max(map(len, cells)))
                if len(cells) != width or width > named:
                    cells = self._fitted(line, cells, named)
                yield self._unguarded(cells) if self.grid.is_guarded and "'" in text else cells
        self.empty_rows += blank_lines

    def frame_of(self, batch: list[list[str]]) -> pd.DataFrame:
        columns = {}
        for at, values in enumerate(zip_longest(*batch, fillvalue="")):
            if self._is_named(at):
                columns[self.headings[at]] = values
            elif any(values):
                self.unnamed.add(at)
                columns[self._heading(at)] = values
        return pd.DataFrame(columns, index=range(len(batch)), dtype=str)

    def closing(self) -> Table:
        named = filter(self._is_named, range(len(self.headings)))
        notes = self.notes + [
            f"Column {at + 1} has no header, so it is called '{self._heading(at)}'."
            for at in sorted(self.unnamed)
        ]
        for count, noun, sentence in (
            (self.empty_rows, "empty row", "Dropped {}."),
            (self.repeated_headers, "row", "Dropped {} that repeated the header."),
            (self.unguarded, "cell", "Removed the apostrophe that kept {} from being a formula."),
        ):
            if count:
                notes.append(sentence.format(counted(count, noun)))
        if _is_total(self.last_row):
            notes.append("The last row looks like a total. It was kept; if it is one, delete it.")
        return closing_chunk(map(self._heading, sorted({*named, *self.unnamed})), notes)

    def _is_named(self, at: int) -> bool:
        return at < len(self.headings) and bool(self.headings[at].strip())

    def _heading(self, at: int) -> str:
        if self._is_named(at):
            return self.headings[at]
        heading = _unnamed(at)
        while heading in self.headings:
            heading += "+"
        return heading

    def _fitted(self, line: int, cells: list[str], named: int) -> list[str]:
        """Without the empty cells to the right of the table."""
        width = len(self.headings)
        if not self.grid.is_sheet:
            if len(cells) < named or "".join(cells[width:]).strip():
                raise BabelscopeError(
                    f"Line {line:,} of {self.name} has {counted(len(cells), 'cell')}, but the "
                    f"header has {width}. Give it one cell for each column, with double quotes "
                    "around any text that holds the separator or a line break."
                )
            cells = cells[:width]
        if any(cells[limits.MAX_COLUMNS :]):
            limits.check_columns(self.name, len(cells))
        return cells[: limits.MAX_COLUMNS] if any(cells[named:]) else cells[:named]

    def _unguarded(self, cells: list[str]) -> list[str]:
        restored = list(map(unguard_formula, cells))
        self.unguarded += sum(map(str.__ne__, cells, restored))
        return restored


def _is_total(cells: list[str]) -> bool:
    first, *others = [cell.strip() for cell in cells if cell.strip()] or [""]
    is_named_so = bare(first).rstrip(":") in ("total", "totals", "grandtotal", "sum", "summe")
    return is_named_so and len(cells) > 1 and not any(map(str.isalpha, "".join(others)))


def _unnamed(at: int) -> str:
    return f"column {at + 1}"
