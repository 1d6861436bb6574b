"""A column that gives each row's language."""

import unicodedata
from collections import Counter

from ..languages import UNDETERMINED, find_language
from ..wording import counted, listed

# The column may hold anything.
_MAX_CHARACTERS = 200
_MAX_REMEMBERED = 1000


class LanguageCells:
    """Reads the cells, in one go or chunk by chunk, and keeps count of those it does not know."""

    def __init__(self) -> None:
        self._unknown_rows = 0
        self._unknown: dict[str, None] = {}

    def codes(self, cells: list[str]) -> list[str]:
        codes = {}
        for cell, rows in Counter(cells).items():
            codes[cell] = _code(cell)
            if codes[cell] == UNDETERMINED and cell.strip() not in ("", UNDETERMINED):
                self._unknown_rows += rows
                if len(self._unknown) < _MAX_REMEMBERED:
                    self._unknown[cell] = None
        return [codes[cell] for cell in cells]

    def notes(self) -> list[str]:
        rows, spellings = counted(self._unknown_rows, "row"), listed(self._unknown)
        return [f"Did not recognise the language of {rows}: {spellings}."] if self._unknown else []


def _code(cell: str) -> str:
    """R and spreadsheets write `NA` or `nan` for a gap, and do not mean Nauru or Min Nan."""
    spelling = unicodedata.normalize("NFKC", cell[:_MAX_CHARACTERS]).strip().removesuffix(".")
    is_gap = spelling in ("NA", "NaN", "nan")
    return UNDETERMINED if is_gap else find_language(spelling) or UNDETERMINED
