"""Which row is the header, if any is."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..languages import find_language
from . import header_signs as signs
from .columns import TEXT_NAMES, bare, count_familiar
from .header_signs import NAME, Cells, are_names

_HEADER_WITHIN = 20  # rows that are not blank


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Empty for a line with nothing at all on it."""

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


def top_rows(rows: Iterator[Row]) -> list[Row]:
    """Takes as many rows as it needs to find the header, from the first that is not blank."""
    top, filled = [], 0
    for row in rows:
        filled += bool("".join(row.cells).strip())
        if filled:
            top.append(row)
        if filled == _HEADER_WITHIN or len(top) == 50 * _HEADER_WITHIN:
            break
    return top


def find_header(rows: Sequence[Row]) -> int:
    """The header's position: the first row with something in it, unless that is a title."""
    filled = [row.filled for row in rows]
    top = [at for at, count in enumerate(filled) if count][:_HEADER_WITHIN]
    if not top:
        return 0

    below = {at: cells_below(rows, at) for at in top}

    def stands_out(at: int) -> bool:
        wider = max(filled[:at], default=0) < filled[at]
        set_apart = at > 0 and not filled[at - 1] and (at == top[1] or filled[at] > 1)
        fits = [len(cells) == len(rows[at].cells) for cells in below[at]]
        is_data = signs.is_numbered(rows[at].cells, below[at])
        return (wider or set_apart) and sum(fits) > len(fits) / 2 and not is_data

    def is_under_title(at: int) -> bool:
        above = [rows[title].cells for title in top if title < at]
        return filled[at] > 1 and _is_under_wide_title(above, rows[at].cells, below[at])

    def promise(at: int) -> tuple[int, bool]:
        cells = rows[at].cells
        return signs.count_headings(cells, below[at]), not signs.is_caption(cells)

    titled = list(filter(is_under_title, top[1:]))
    likeliest = max(sorted({top[0], *titled, *filter(stands_out, top[1:])}), key=promise)
    if signs.count_headings(rows[likeliest].cells, below[likeliest]):
        return likeliest
    if titled:
        return titled[0]
    # With no name to go by, a title is a lone first cell above rows that are mostly wider.
    lone = [at for at in top if filled[at] == 1 and rows[at].cells[0].strip()]
    wide = [at for at in top if at not in lone]
    if len(wide) > len(lone):
        return wide[0] if are_names(rows[wide[0]].cells) else top[0]
    return _header_of_list(rows, top)


def cells_below(rows: Sequence[Row], at: int) -> list[Cells]:
    filled = (row.cells for row in rows[at + 1 :] if any(map(str.strip, row.cells)))
    return list(islice(filled, _HEADER_WITHIN))


def _is_under_wide_title(above: Sequence[Cells], cells: Cells, below: Sequence[Cells]) -> bool:
    """A message can show any one of these signs by chance, so it takes two."""
    if not are_names(cells):
        return False
    captions = all(signs.is_caption(row) and not signs.has_value(row, below) for row in above)
    return captions + signs.has_plain_heading(cells, below) + signs.names_figures(cells, below) > 1


def _header_of_list(rows: Sequence[Row], top: list[int]) -> int:
    """Above a single column, a title shows only by the gap below it, or as a `# comment`."""
    at = next((at for at in top if not rows[at].cells[0].startswith("# ")), top[0])
    if at == top[0] and top[2:] and top[0] + 1 < top[1] == top[2] - 1:
        at = top[1]
    return at if is_header(rows[at].cells, (), ()) else top[0]


def is_header(cells: Cells, below: Sequence[Cells], expected: Collection[str]) -> bool:
    """Whether a top row names the columns, or is the first row of a file with no header."""
    names = [cell.strip() for cell in cells if cell.strip()]
    if not set(map(bare, expected)).isdisjoint(map(bare, names)):
        return True
    if len(cells) > 1:
        is_data = signs.has_value(cells, below) or signs.has_sentence(cells)
        return _is_sure(cells, below) or (any(map(NAME.fullmatch, names)) and not is_data)
    # To take a message for the header would lose it, so several words must speak of text.
    words = names[0].casefold().split()
    is_name = are_names(names) and (len(words) == 1 or not set(words).isdisjoint(TEXT_NAMES))
    return is_name or count_familiar(cells) > 0


def is_doubtful(cells: Cells, below: Sequence[Cells]) -> bool:
    """Whether a row taken for the header might be data after all."""
    if len(cells) == 1:
        return not (count_familiar(cells) or (len(cells[0]) > 3 and find_language(cells[0])))
    # No message looks like `text_fr` or `Sentence (French)`.
    parts = (bare(part) for cell in cells for part in re.split(r"[_(]", cell))
    return not _is_sure(cells, below) and set(parts).isdisjoint(TEXT_NAMES)


def _is_sure(cells: Cells, below: Sequence[Cells]) -> bool:
    return (
        signs.has_plain_heading(cells, below)
        or signs.names_figures(cells, below)
        or (are_names(cells) and (signs.are_languages(cells) or signs.is_above_index(cells, below)))
    )
