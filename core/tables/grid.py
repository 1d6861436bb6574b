"""From the rows of a text file or a sheet to a table: where its header is, and what is left out."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from ..errors import BabelscopeError
from ..languages import find_language
from ..wording import counted, quoted
from . import limits
from .columns import ANSWERS, BARE_TEXT_NAMES, GAPS, VERDICTS, bare, count_familiar
from .table import SheetValues, Table, empty
from .writers import unguard_formula

Cells = list[str]
"""Empty for a line with nothing at all on it."""

TOP_ROWS = 200
_HEADER_WITHIN = 20  # rows that are not blank
_COLUMNS_COMPARED = 50
_BATCH_ROWS = 2000
_NAME = re.compile(r"[^\W\d][\w.\-()/#]*(?: [\w.\-()/#]+){0,2}(?<!\.)")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+|%)?")
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+(?:[ T][\d:.+\-Z]+)?")
_SENTENCE = re.compile(r"(?:\S+\s+){2,}\S*[.!]|.+[。！]")
_TOTAL = re.compile(r"(?:grand ?)?totals?:?|sum(?:me)?:?", re.IGNORECASE)


def table_of(
    name: str,
    rows: Callable[[], Iterator[Cells]],
    expected: Collection[str],
    *,
    is_guarded: bool = False,
    values: Mapping[int, Any] | None = None,
) -> Table:
    """`expected` are headers that the user has named, and `values` a sheet's, by column."""
    rest = rows()
    top = list(islice(rest, TOP_ROWS))
    if not any(map(filled, top)):
        raise empty(name)
    start, header, notes = _header(top, expected)
    width = len(header)
    limits.check_shape(name, columns=_used_width(header))

    def fitted(at: int, cells: Cells) -> Cells:
        if filled(cells) and (len(cells) < _used_width(header) or _used_width(cells) > width):
            above = islice(rows(), start + at)
            line = 1 + sum(1 + "".join(row).count("\n") for row in above)
            raise BabelscopeError(
                f"Line {line:,} of {name} has {counted(len(cells), 'cell')}, but the header has "
                f"{width}. Give it one cell for each column, with double quotes around any text "
                "that holds the separator or a line break."
            )
        return (cells + [""] * width)[:width]

    body: Iterable[Cells] = chain(top[start:], rest)
    if width == 1:
        body = without_last_blanks(body)  # elsewhere in a list, a blank is an empty message
    frame = _frame(name, body, width, fitted)
    frame = _tidied(frame, header, is_guarded, notes) if len(frame) else frame
    names = _names(name, frame, list(map(unguard_formula, header)) if is_guarded else header, notes)
    frame = frame[list(names)].rename(columns=names).reset_index(drop=True)
    typed = {names[at]: cells for at, cells in (values or {}).items() if at in names}
    return Table(SheetValues(typed).attached_to(frame), tuple(notes))


def without_last_blanks(rows: Iterable[Cells]) -> list[Cells]:
    kept = list(rows)
    while kept and not kept[-1]:
        kept.pop()
    return kept


def _frame(
    name: str, rows: Iterable[Cells], width: int, fitted: Callable[[int, Cells], Cells]
) -> pd.DataFrame:
    """Batches go to Arrow as they come, whose strings take a fraction of Python's memory."""
    schema = pa.schema([(str(at), pa.large_string()) for at in range(width)])
    batches, count, rows = [], 0, iter(rows)
    while batch := list(islice(rows, _BATCH_ROWS)):
        if set(map(len, batch)) != {width}:
            batch = [
                cells if len(cells) == width else fitted(at, cells)
                for at, cells in enumerate(batch, count)
            ]
        count += len(batch)
        limits.check_shape(name, rows=count, cells=count * width)
        batches.append(pa.record_batch(list(zip(*batch, strict=True)), schema))
    frame: pd.DataFrame = pa.Table.from_batches(batches, schema).to_pandas()
    return frame.set_axis(range(width), axis="columns")


def _tidied(frame: pd.DataFrame, header: Cells, is_guarded: bool, notes: list[str]) -> pd.DataFrame:
    def without(cells: Cells, padding: str | None, noun: str, note: str) -> pd.DataFrame:
        alike = frame.index
        for at, cell in enumerate(cells):
            column = frame[at] if len(alike) == len(frame) else frame[at].loc[alike]
            if (alike := alike[column.str.strip(padding) == cell.strip(padding)]).empty:
                return frame
        notes.append(note.format(counted(len(alike), noun)))
        return frame.drop(alike)

    if len(header) > 1:
        frame = without([""] * len(header), None, "empty row", "Dropped {}.")
        # Files joined with `cat` keep their byte order marks.
        frame = without(header, '\ufeff"', "row", "Dropped {} that repeated the header.")
        first, *others = [cell for cell in frame.tail(1).to_numpy().flat if cell.strip()] or [""]
        if _TOTAL.fullmatch(first.strip()) and not any(map(str.isalpha, "".join(others))):
            notes.append("The last row looks like a total. It was kept; if it is one, delete it.")
    if is_guarded:
        restored = 0
        for at in frame.columns:
            if len(guarded := frame[at][frame[at].str.startswith("'")]):
                frame.loc[guarded.index, at] = plain = guarded.map(unguard_formula)
                restored += int((plain != guarded).sum())
        if restored:
            cells = counted(restored, "cell")
            notes.append(f"Removed the apostrophe that kept {cells} from being a formula.")
    return frame


def _names(name: str, frame: pd.DataFrame, header: Cells, notes: list[str]) -> dict[int, str]:
    """A name of its own for each column that has a heading or a value, by position."""
    names: dict[int, str] = {}
    seen = Counter[str]()
    for at, heading in enumerate(header):
        seen[heading] += 1
        if heading.strip() and seen[heading] == 1:
            names[at] = heading
        elif count_familiar([heading]):
            raise BabelscopeError(
                f"The header of {name} has {header.count(heading)} columns called '{heading}'. "
                "Give each column a name of its own."
            )
        elif heading.strip() or (frame[at] != "").any():
            names[at] = f"{heading} ({seen[heading]})" if heading.strip() else f"column {at + 1}"
            while names[at] in header:
                names[at] += "+"
            notes.append(f"Column {at + 1} has no name of its own, so it is called '{names[at]}'.")
    return names


# The header


def _header(top: list[Cells], expected: Collection[str]) -> tuple[int, Cells, list[str]]:
    """Where the data starts, the headings, and notes on what was guessed."""
    at, notes = find_header(top), []
    cells, line = top[at], quoted(" ".join(top[at]))
    if titles := list(filter(filled, top[:at])):
        title = quoted(" ".join(titles[0]))
        notes.append(f"Skipped {counted(len(titles), 'line')} above the header: {title}.")
    signs = _signs(top, at)
    is_asked_for = not set(map(bare, expected)).isdisjoint(map(bare, cells))
    if is_asked_for or signs.is_familiar or (signs.names_figures and len(cells) > 1):
        return at + 1, cells, notes
    if len(cells) == 1:
        is_header = _names_a_list(cells[0])
    else:
        is_data = signs.has_value or any(_SENTENCE.fullmatch(cell.strip()) for cell in cells)
        is_header = not is_data and any(_may_be_heading(cell.strip()) for cell in cells)
    if not is_header:
        headings = [f"column {n + 1}" for n in range(len(cells))] if cells[1:] else ["text"]
        return at, headings, [*notes, f"Found no header, so the first row is {line}."]
    fix = "names the columns" if cells[1:] else "says 'text'"
    doubt = (
        f"Took the first line, {line}, as the header. "
        f"If it is a message, put a line that {fix} above it."
    )
    return at + 1, cells, notes if expected else [*notes, doubt]


def find_header(top: Sequence[Cells]) -> int:
    """The header's position: the first row with something in it, unless that is a title."""
    rows = [at for at, cells in enumerate(top) if filled(cells)][:_HEADER_WITHIN]

    def promise(at: int) -> tuple[int, bool]:
        cells = top[at]
        above = [title for title in rows if title < at]
        is_apart = _is_set_apart(top, above, at)
        leads = is_apart or (filled(cells) > 1 and all(_is_wide_title(top, n) for n in above))
        if above and not (leads or count_familiar(cells)):
            return 0, False
        signs, is_caption = _signs(top, at), _is_caption(cells)
        leads = leads and (signs.is_familiar or not is_caption)
        is_familiar = signs.is_familiar and (is_apart or not signs.has_value)
        points = min(leads + is_familiar + signs.names_figures, filled(cells))
        # A message can show any one sign by chance, so it takes two unless the row is set apart.
        is_possible = not above or (signs.fits and points >= (1 if is_apart else 2))
        return (points, not is_caption) if is_possible else (0, False)

    return max(rows, key=promise, default=0)


def _is_wide_title(top: Sequence[Cells], at: int) -> bool:
    return filled(top[at]) == 1 or (_is_caption(top[at]) and not _signs(top, at).has_value)


def _is_set_apart(top: Sequence[Cells], above: list[int], at: int) -> bool:
    if filled(top[at]) > 1:
        is_wider = all(_used_width(top[title]) < _used_width(top[at]) for title in above)
        return is_wider or (len(above) <= 3 and not filled(top[at - 1]))
    # Above a single column, a title shows only by the gap below it, or as a `# comment`.
    has_gap = len(above) == 1 and above[0] + 1 < at and any(map(filled, top[at + 1 : at + 2]))
    are_comments = bool(above) and all(top[title][0].startswith("# ") for title in above)
    return (has_gap or are_comments) and _names_a_list("".join(top[at]))


class _Signs(NamedTuple):
    is_familiar: bool
    names_figures: bool
    """A name stands above a column of numbers, of dates, or of yes and no."""
    has_value: bool
    """A cell is of one kind with those under it."""
    fits: bool
    """Most rows below are as wide."""


def _signs(top: Sequence[Cells], at: int) -> _Signs:
    cells, below = top[at], list(islice(filter(filled, top[at + 1 :]), _HEADER_WITHIN))
    others = [row for row in below if row[1:] != cells[1:] or bare(row[0]) != bare(cells[0])]
    headings, names_figures, has_value = cells.copy(), False, False
    for n, cell in enumerate(map(str.strip, cells[:_COLUMNS_COMPARED])):
        column = [row[n].strip() for row in others if n < len(row)]
        column = [value for value in column if value.casefold() not in GAPS]
        kind, kinds = _kind(cell), list(map(_kind, column))
        is_alike = kind is not None and kinds.count(kind) >= max(1, len(kinds) / 2)
        has_value |= is_alike or cell in column
        if is_alike or kind == "verdict":  # such as `en` or `toxic`
            headings[n] = ""
        if not is_alike and set(kinds) in ({"number"}, {"date"}, {"answer"}):
            is_name = _may_be_heading(cell) and cell.casefold() not in GAPS
            names_figures |= is_name or (n == 0 and not cell)  # pandas' index has no name
    fits = sum(len(row) == len(cells) for row in below) >= len(below) / 2
    are_languages = all(_kind(cell) == "language" for cell in cells)
    return _Signs(
        count_familiar(cells if are_languages else headings) > 0, names_figures, has_value, fits
    )


def _kind(cell: str) -> str | None:
    if len(cell) > 40:
        return None
    if _NUMBER.fullmatch(cell):
        return "number"
    if _DATE.fullmatch(cell):
        return "date"
    if bare(cell) in ANSWERS | VERDICTS:
        return "answer" if bare(cell) in ANSWERS else "verdict"
    # Most words of three letters are the code of some language, and so is "Hi".
    is_word = len(cell) == 3 or (len(cell) == 2 and cell.istitle())
    return "language" if not is_word and find_language(cell) else None


def _may_be_heading(cell: str) -> bool:
    return bool(_NAME.fullmatch(cell)) or cell.endswith("?")  # a form's questions


def _names_a_list(cell: str) -> bool:
    """To take a message for the header would lose it, so several words must speak of text."""
    words = cell.casefold().split()
    return are_names([cell.strip()]) and (len(words) == 1 or not BARE_TEXT_NAMES.isdisjoint(words))


def _is_caption(cells: Cells) -> bool:
    """Such as `Messages, May 2024` or `Exported on,2024-05-01`."""
    return any(cell.startswith(" ") or cell[:1].isdigit() for cell in cells[1:])


def are_names(cells: Cells) -> bool:
    """A cell that starts with a space is the rest of a sentence, after its comma."""
    return all(_NAME.fullmatch(cell.rstrip()) for cell in cells if cell.strip())


def filled(cells: Cells) -> int:
    return sum(1 for cell in cells if cell.strip())


def _used_width(cells: Cells) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)
