"""Which character parts the columns, and whether there are columns at all."""

import csv
import io
from dataclasses import dataclass
from itertools import islice

from . import limits
from .columns import TEXT_NAMES, bare, count_familiar
from .header_signs import are_names
from .headers import Row, find_header
from .language_columns import name_languages

_SEPARATORS = ",\t;|"
_SAMPLE_ROWS = 200

# The default of 128 KB is less than a pasted log.
csv.field_size_limit(limits.MAX_LINE_CHARACTERS)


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
        is_hinted = self.familiar == 1 or name_languages(self.header.cells)
        return self.familiar > 1 or (is_hinted and self.regularity > 0.5)

    @property
    def is_list(self) -> bool:
        """One column, though the first line may be a sentence with a comma in it."""
        is_prose = all(cell.startswith(" ") for cell in self.header.cells[1:])
        is_table = self.has_named_columns or self.regularity == 1
        return len(self.header.cells) <= 1 or (is_prose and not is_table)

    @property
    def could_be_table(self) -> bool:
        cells = self.header.cells
        if len(cells) == 1:
            return self.header.line == 1 and bare(cells[0]) in map(bare, TEXT_NAMES)
        return self.regularity == 1 and (are_names(cells) or self.separator == "\t")


def guess_layout(top: str, usual: str = ",") -> Layout:
    """The best fit, and `usual` when no other separator fits better."""
    layouts = [layout_with(top, separator) for separator in dict.fromkeys(usual + _SEPARATORS)]
    layouts.append(layout_with(top, "\t", quotechar=None))
    return max(
        layouts,
        key=lambda layout: (
            layout.is_flawless
            and (layout.familiar > 0 or not layout.header.cells[1].startswith(" ")),
            layout.familiar,
            layout.regularity,
        ),
    )


def layout_with(top: str, separator: str, quotechar: str | None = '"') -> Layout:
    reader = csv.reader(io.StringIO(top, newline=""), delimiter=separator, quotechar=quotechar)
    rows, line = [], 1
    for cells in islice(reader, _SAMPLE_ROWS):
        rows.append(Row(line, cells))
        line = reader.line_num + 1
    header, *body = rows[find_header(rows) :] or [Row(1, [])]
    width = len(header.cells)
    fits = [len(row.cells) == width for row in body if row.filled]
    # A header with no rows under it is weak evidence.
    regularity = sum(fits) / len(fits) if fits else 0.5
    return Layout(separator, header, regularity if width > 1 else 0)
