"""What sets a header apart from the rows below it, and what shows that a row is one of them."""

import re
from collections.abc import Iterator, Sequence

from ..languages import find_language
from .columns import bare, count_familiar
from .labels import ANSWERS, GAPS, VERDICTS

Cells = Sequence[str]

NAME = re.compile(r"[^\W\d][\w.\-()/#]*(?: [\w.\-()/#]+){0,2}(?<!\.)")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+|%)?")
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+(?:[ T][\d:.+\-Z]+)?")
_SENTENCE = re.compile(r"(?:\S+\s+){2,}\S*[.!]|.+[。！]")
_COLUMNS_COMPARED = 100
_LONGEST_NAME = 40


def are_names(cells: Cells) -> bool:
    """A cell that starts with a space is the rest of a sentence, after its comma."""
    return all(NAME.fullmatch(cell.rstrip()) for cell in cells if cell.strip())


def is_caption(cells: Cells) -> bool:
    """Such as `Messages, May 2024` or `Exported on,2024-05-01`."""
    return any(cell.startswith(" ") or cell[:1].isdigit() for cell in cells[1:])


def count_headings(cells: Cells, below: Sequence[Cells]) -> int:
    """Like `count_familiar`, without a `toxic` or an `en` that is just a value of its column."""
    if len(cells) == 1 or are_languages(cells):
        return count_familiar(cells)
    values = {
        cell
        for cell, column in _columns(cells, below)
        if (_is_verdict(cell) or _is_language(cell)) and _belongs(cell, column)
    }
    return count_familiar(["" if cell.strip() in values else cell for cell in cells])


def has_plain_heading(cells: Cells, below: Sequence[Cells]) -> bool:
    """A familiar name that cannot be a label."""
    return count_headings(["" if _is_verdict(cell) else cell for cell in cells], below) > 0


def are_languages(cells: Cells) -> bool:
    return all(len(cell) <= _LONGEST_NAME and find_language(cell) for cell in cells)


def names_figures(cells: Cells, below: Sequence[Cells]) -> bool:
    """Whether a name stands above a column of numbers, of dates, or of yes and no."""
    return any(
        NAME.fullmatch(cell) and all(map(kind, column)) and not kind(cell)
        for cell, column in _columns(cells, below)
        if column and cell.casefold() not in GAPS
        for kind in (_is_number, _is_date, _is_answer)
    )


def is_above_index(cells: Cells, below: Sequence[Cells]) -> bool:
    """pandas gives its column of row numbers no name."""
    return bool(below) and not cells[0].strip() and all(_is_number(row[0]) for row in below)


def is_numbered(cells: Cells, below: Sequence[Cells]) -> bool:
    return all(_is_number(row[0]) for row in (cells, *below))


def has_value(cells: Cells, below: Sequence[Cells]) -> bool:
    """Whether a cell is of one kind with those under it."""
    return any(_belongs(cell, column) for cell, column in _columns(cells, below))


def has_sentence(cells: Cells) -> bool:
    """A question does not count, as surveys use theirs for headers."""
    return any(_SENTENCE.fullmatch(cell.strip()) for cell in cells)


def _columns(cells: Cells, below: Sequence[Cells]) -> Iterator[tuple[str, list[str]]]:
    """Each cell with the values under it. A repeat of the whole row says nothing about it."""
    others = [row for row in below if [row[0].lstrip("\ufeff"), *row[1:]] != list(cells)]
    for at, cell in enumerate(cells[:_COLUMNS_COMPARED]):
        column = (row[at].strip() for row in others if at < len(row))
        yield cell.strip(), [value for value in column if value.casefold() not in GAPS]


def _belongs(cell: str, column: list[str]) -> bool:
    kinds = _is_number, _is_date, _is_answer, _is_verdict, _is_language
    return cell in column or any(
        kind(cell) and sum(map(kind, column)) >= max(1, len(column) / 2) for kind in kinds
    )


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def _is_answer(cell: str) -> bool:
    return bare(cell) in ANSWERS


def _is_verdict(cell: str) -> bool:
    return bare(cell) in VERDICTS


def _is_language(cell: str) -> bool:
    # Most words of three letters are the code of some language.
    return len(cell) != 3 and are_languages([cell])
