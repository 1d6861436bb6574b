"""A user's table: text in every cell, and room for our columns beside theirs."""

import datetime
import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from ..errors import BabelscopeError
from . import limits

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """Every cell is a string, as typed. An empty cell is an empty string."""
    notes: tuple[str, ...] = ()
    """What was dropped or guessed on the way, in sentences for the user."""
    left_out: str = ""
    """What else the file holds, such as "its other sheets". Writing over it would destroy that."""
    nested: Mapping[str, int] = field(default_factory=dict)
    """The columns with lists or objects in them, each with the first such row."""

    def after(self, notes: Iterable[str]) -> "Table":
        """With the notes of an earlier stage of reading."""
        return replace(self, notes=(*notes, *self.notes))

    def check_limits(self, name: str) -> None:
        limits.check_shape(name, *self.frame.shape)
        # A workbook keeps a repeated text once, so its file says little about the table's size.
        size = int(self.frame.memory_usage(index=False).sum()) - 8 * self.frame.size
        limits.check_unpacked_size(name, size)
        if row := first_longer(self.frame, limits.MAX_CELL_CHARACTERS):
            raise limits.too_long(name, row)


def first_longer(frame: pd.DataFrame, characters: int) -> int | None:
    """The number, from 1, of a row with a longer text than this."""
    for _, column in frame.items():
        if (over := column.astype(str).str.len() > characters).any():
            return int(over.argmax()) + 1
    return None


def empty(name: str) -> BabelscopeError:
    return BabelscopeError(f"There is nothing in {name}. Give a file with at least one row.")


def cell_text(value: object) -> str:
    """A typed value from a workbook, JSON or Parquet, as the text that a user would have seen."""
    match value:
        case str() if value.isascii() or not _SURROGATE.search(value):
            return value
        case str():
            # JSON can hold half an emoji, which nothing downstream can encode.
            return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        case None:
            return ""
        case bytes():
            return value.decode("utf-8", "replace")
        case float() if math.isnan(value):
            return ""
        case datetime.datetime() if value.time() == datetime.time() and not value.tzinfo:
            return value.date().isoformat()
        case bool() | list() | dict():
            return cell_text(json.dumps(value, ensure_ascii=False, default=cell_text))
        case _:
            return str(value)


class SheetValues(dict[str, dict[str, tuple[object, str | None]]]):
    """By column and text, the number or date that a workbook's cell held, and its format.

    It travels in a frame's `attrs`, so it outlives a choice of rows or added columns, and Excel
    gets back what it gave.
    """

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "SheetValues":
        values: SheetValues = frame.attrs.get("sheet_values", cls())
        return values

    def attached_to(self, frame: pd.DataFrame) -> pd.DataFrame:
        if self:
            frame.attrs["sheet_values"] = self
        return frame

    def __deepcopy__(self, memo: object) -> "SheetValues":
        return self  # pandas would copy it in every operation


def making_way(own: Iterable[str], added: Iterable[str]) -> dict[str, str]:
    """New names for those of a file's columns that are called like an added one."""
    taken, renamed = set(own), {}
    for name in filter(taken.__contains__, added):
        kept = f"original_{name}"
        while kept in taken:
            kept = f"original_{kept}"
        renamed[name] = kept
    return renamed


def with_columns(rows: pd.DataFrame, added: Mapping[str, Any]) -> pd.DataFrame:
    """Every row and column stays, under another name if need be."""
    renamed = making_way(rows.columns, added)
    values = {renamed.get(name, name): cells for name, cells in SheetValues.of(rows).items()}
    return SheetValues(values).attached_to(rows.rename(columns=renamed).assign(**added))


def renaming_notes(own: Iterable[str], added: Iterable[str]) -> list[str]:
    return [
        f"The file's own column '{name}' is now called '{kept}'."
        for name, kept in making_way(own, added).items()
    ]
