"""Which character parts the columns, and whether there are columns at all."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice

from .columns import TEXT_NAMES, bare, count_familiar
from .table import Row, find_header

_SEPARATORS = ",\t;|"
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1_000_000
_NAME = re.compile(r"|\w[\w.\-()/]*( [\w.\-()/]+){0,2}")

# The default of 128 KB is less than a pasted log, and the file's own size is limited already.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Layout:
    """How the top of a file looks when cut at one separator."""

    separator: str
    header: Row
    regularity: float
    """The share of rows as wide as the header, or 0 when there is only one column."""

    @property
    def familiar(self) -> int:
        return count_familiar(self.header.cells)

    @property
    def is_flawless(self) -> bool:
        return self.header.line == 1 and self.regularity == 1

    @property
    def has_named_columns(self) -> bool:
        return self.familiar > 1 or (self.familiar == 1 and self.regularity > 0.5)

    @property
    def could_be_table(self) -> bool:
        cells = self.header.cells
        if len(cells) == 1:
            return self.header.line == 1 and bare(cells[0]) in map(bare, TEXT_NAMES)
        return self.regularity == 1 and all(map(_NAME.fullmatch, cells))


def guess_layout(text: str, usual: str = ",") -> Layout:
    """The best fit, and `usual` when no other separator fits better."""
    return max(
        (layout_with(text, separator) for separator in dict.fromkeys(usual + _SEPARATORS)),
        key=lambda layout: (layout.is_flawless, layout.familiar, layout.regularity),
    )


def layout_with(text: str, separator: str) -> Layout:
    reader = csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS], newline=""), delimiter=separator)
    rows = [Row(reader.line_num, cells) for cells in islice(reader, _SAMPLE_ROWS)]
    header, *body = rows[find_header(rows) :] or [Row(1, [])]
    width = len(header.cells)
    fits = [len(row.cells) == width for row in body if row.filled]
    # A header with no rows under it is weak evidence.
    regularity = sum(fits) / len(fits) if fits else 0.5
    return Layout(separator, header, regularity if width > 1 else 0)
