"""CSV, TSV and plain lines of text.

The standard library parses them. The separator is chosen here, by the header that it gives: the
sniffers of pandas and DuckDB split a list of messages at its commas, and DuckDB's silently drops
rows above a ragged one, or that start with `#`.
"""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import pandas as pd

from ..errors import BabelscopeError
from . import limits
from .columns import BARE_TEXT_NAMES, bare, count_familiar
from .grid import TOP_ROWS, Cells, are_names, filled, find_header, table_of, without_last_blanks
from .source import Text
from .table import Table

_HINT = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"(?:[^"]++|"")*+"')

csv.field_size_limit(limits.MAX_UNPACKED_BYTES)  # the default of 128 KB is less than a pasted log


def read_delimited(text: Text, expected: Collection[str]) -> Table:
    extension, hint = text.source.extension, _HINT.match(text.head)
    if hint:
        layout = _layout(text.head[hint.end() :], hint[1])
    else:
        layout = _likeliest_layout(text.head, "\t" if extension in ("tsv", "tab") else ",")
    # Excel saves "Unicode Text" as a TSV named .txt, so even that name is no proof of lines.
    may_be_table = extension != "txt" or text.encoding.startswith("utf-16")
    is_table = extension in ("csv", "tsv", "tab") or hint or set(expected) - {"text"}
    if not (is_table or layout.has_named_columns or (may_be_table and layout.could_be_table)):
        lines = without_last_blanks([line] if line.strip() else [] for line in text.lines())
        return Table(pd.DataFrame({"text": map("".join, lines)}, dtype=str))

    text.line_end()
    limits.check_shape(text.name, cells=text.source.content.count(layout.separator.encode()))
    # `text, label` shows that the space after each separator is only for the eye.
    parse = partial(_quoted_rows, text, layout.separator, is_spaced=layout.is_spaced)
    if layout.is_list and not _is_one_quoted_column(parse()):
        parse = partial(_whole_lines, text)  # a list has no use for separators, so commas are text
    elif layout.separator == "\t" and not layout.is_list and not _quotes_its_cells(text, layout):
        parse = partial(_tab_rows, text)

    def rows() -> Iterator[Cells]:
        parsed = parse()
        if hint:
            next(parsed)
            yield []
        yield from parsed

    # Our own exports start with UTF-8's byte order mark. In other files an apostrophe was typed.
    return table_of(text.name, rows, expected, is_guarded=text.encoding == "utf-8-sig")


@dataclass(frozen=True)
class _Layout:
    """How the top of a file looks when cut at one separator."""

    separator: str
    header: Cells
    is_first_line: bool
    familiar: int
    regularity: float
    """The share of rows as wide as the header, or 0 when there is only one column."""

    @property
    def is_spaced(self) -> bool:
        return len(self.header) > 1 and all(cell.startswith(" ") for cell in self.header[1:])

    @property
    def has_named_columns(self) -> bool:
        return self.familiar > 1 or (self.familiar == 1 and self.regularity > 0.5)

    @property
    def is_list(self) -> bool:
        """One column, though the first line may be a sentence with a comma in it."""
        is_table = self.has_named_columns or self.regularity == 1
        return len(self.header) <= 1 or (self.is_spaced and not is_table)

    @property
    def could_be_table(self) -> bool:
        if len(self.header) == 1:
            return self.is_first_line and bare(self.header[0]) in BARE_TEXT_NAMES
        return self.regularity == 1 and (are_names(self.header) or self.separator == "\t")


def _likeliest_layout(head: str, usual: str) -> _Layout:
    def fit(layout: _Layout) -> tuple[bool, int, float]:
        is_flawless = layout.is_first_line and layout.regularity == 1
        is_sure = is_flawless and (layout.familiar > 0 or not layout.is_spaced)
        return is_sure, layout.familiar, layout.regularity

    layouts = [_layout(head, separator) for separator in dict.fromkeys(usual + ",\t;|")]
    return max([*layouts, _layout(head, "\t", quotechar=None)], key=fit)


def _layout(head: str, separator: str, quotechar: str | None = '"') -> _Layout:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, quotechar=quotechar)
    top = list(islice(reader, TOP_ROWS))
    at = find_header(top)
    header, *body = top[at:] or [[]]
    fits = [len(cells) == len(header) for cells in body if filled(cells)]
    regularity = sum(fits) / len(fits) if fits else 0.5  # a header alone is weak evidence
    return _Layout(
        separator, header, at == 0, count_familiar(header), regularity if header[1:] else 0
    )


def _quoted_rows(text: Text, separator: str, is_spaced: bool) -> Iterator[Cells]:
    reader = csv.reader(text.opened(), delimiter=separator, strict=True, skipinitialspace=is_spaced)
    done = 0
    try:
        for cells in reader:
            yield cells
            done = reader.line_num
    except csv.Error as error:
        raise BabelscopeError(
            f"Line {done + 1:,} of {text.name} opens a quote that does not close at the end of its "
            'cell. Put the whole cell in double quotes, and double any quote inside it ("").'
        ) from error


def _tab_rows(text: Text) -> Iterator[Cells]:
    return (line.split("\t") for line in text.lines())


def _whole_lines(text: Text) -> Iterator[Cells]:
    for line in text.lines():
        cell = line[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(line) else line
        yield [cell] if line else []


def _is_one_quoted_column(rows: Iterator[Cells]) -> bool:
    try:
        return all(len(cells) <= 1 for cells in rows)
    except BabelscopeError:
        return False


def _quotes_its_cells(text: Text, layout: _Layout) -> bool:
    """Spreadsheets quote a TSV's cells as in CSV; to most other programs a quote is just text."""
    if b'"' not in text.source.content:
        return False
    rows = [line.split("\t") for line in text.lines() if '"' in line]
    width = filled(layout.header)
    if any(len(row) < width or filled(row[len(layout.header) :]) for row in rows):
        return True  # a cell holds a tab or a line break
    if rows and [cell.strip('"') for cell in rows[0]] == [c.strip('"') for c in layout.header]:
        return True
    # Each line is a whole row. What is left to go by is whether the quotes had a reason.
    cells = [cell for row in rows for cell in row if '"' in cell]
    are_well_quoted = all(map(_QUOTED_CELL.fullmatch, cells))
    return are_well_quoted and any(re.search('[,;"]', cell[1:-1]) for cell in cells)
