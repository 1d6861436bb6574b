"""From rows of cells to a table: finds the header, and accounts for everything left out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import pandas as pd

from ...errors import BabelscopeError
from .columns import count_familiar
from .wording import counted, quoted

_HEADER_WITHIN = 10  # rows that are not blank


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """Every cell is a string, as typed. An empty cell is an empty string."""
    notes: tuple[str, ...] = ()
    """What was dropped or guessed on the way, in sentences for the user."""

    def after(self, notes: Iterable[str]) -> "Table":
        """This table, with the notes of an earlier stage of reading."""
        return Table(self.frame, (*notes, *self.notes))


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


def find_header(rows: Sequence[Row]) -> int:
    """The header's position: the first row with something in it, unless that is a title."""
    top = list(islice((at for at, row in enumerate(rows) if row.filled), _HEADER_WITHIN))
    if not top:
        return 0

    def stands_out(at: int) -> bool:
        wider = all(row.filled < rows[at].filled for row in rows[:at])
        set_apart = top[1:2] == [at] and not rows[at - 1].filled
        fits = [len(rows[below].cells) == len(rows[at].cells) for below in top if below > at]
        return at == top[0] or ((wider or set_apart) and sum(fits) > len(fits) / 2)

    likeliest = max(filter(stands_out, top), key=lambda at: count_familiar(rows[at].cells))
    if count_familiar(rows[likeliest].cells):
        return likeliest
    # With no name to go by, a title is a lone first cell above rows that are mostly wider.
    lone = [at for at in top if rows[at].filled == 1 and rows[at].cells[0].strip()]
    wide = [at for at in top if at not in lone]
    return wide[0] if len(wide) > len(lone) else top[0]


def table_from_rows(name: str, rows: Sequence[Row]) -> Table:
    if not any(row.filled for row in rows):
        raise empty(name)
    start = find_header(rows)
    header, body = rows[start], rows[start + 1 :]
    notes = []
    if titles := [row for row in rows[:start] if row.filled]:
        title = quoted(" ".join(titles[0].cells))
        notes.append(f"Skipped {counted(len(titles), 'line')} above the header: {title}.")

    # With one column, a blank row is an empty message.
    kept = [row for row in body if row.filled] if len(header.cells) > 1 else body
    if dropped := len(body) - len(kept):
        notes.append(f"Dropped {counted(dropped, 'empty row')}.")

    cells = [_fitted(name, row, header) for row in kept]
    columns: dict[str, list[str]] = {}
    _require_distinct(name, header)
    for at, heading in enumerate(header.cells):
        values = [row[at] for row in cells]
        if heading.strip():
            columns[heading] = values
        elif any(values):
            columns[f"column {at + 1}"] = values
            notes.append(f"Column {at + 1} has no header, so it is called 'column {at + 1}'.")
    return Table(pd.DataFrame(columns, dtype=str), tuple(notes))


def empty(name: str) -> BabelscopeError:
    return BabelscopeError(f"There is nothing in {name}. Give a file with at least one row.")


def _fitted(name: str, row: Row, header: Row) -> list[str]:
    width = len(header.cells)
    cells = row.cells or [""]
    named = max(at for at, heading in enumerate(header.cells, 1) if heading.strip())
    if len(cells) < named or any(cell.strip() for cell in cells[width:]):
        raise BabelscopeError(
            f"Line {row.line:,} of {name} has {counted(len(cells), 'cell')}, but the header has "
            f"{width}. Give it one cell for each column, with double quotes around any text that "
            "holds the separator or a line break."
        )
    return cells + [""] * (width - len(cells))


def _require_distinct(name: str, header: Row) -> None:
    for heading, count in Counter(header.cells).items():
        if count > 1 and heading.strip():
            raise BabelscopeError(
                f"Line {header.line:,} of {name}, the header, has {count} columns called "
                f"{quoted(heading)}. Give each column a name of its own."
            )
