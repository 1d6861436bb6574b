"""A finding's table, set out to be read and to fit a sheet of paper under its chart."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pandas.api import types

from ... import glossary
from ...languages import language_name
from ...toxicity.meaning import score_text

_HEADINGS = {"low": "95% interval, from", "high": "95% interval, to"}
_FORMATS: dict[str, Callable[[Any], str]] = {
    "language": language_name,
    "score": score_text,
    "cosine": "{:.2f}".format,
}
"""By column. Any other fraction in the story is a share."""


@dataclass(frozen=True)
class Sheet:
    cells: pd.DataFrame
    """All text, under the headings to show."""
    numeric: list[bool]
    """For each column."""
    constant: dict[str, str]
    """The columns that would say the same in every row, such as chance."""


def sheet_of(table: pd.DataFrame) -> Sheet:
    cells = pd.DataFrame({name: _in_words(table[name]) for name in table})
    same = [name for name in cells if len(cells) > 1 and cells[name].nunique() == 1]
    constant = {_heading(name): cells[name].iloc[0] for name in same}
    cells = cells.drop(columns=same)
    numbers = [name for name in table.select_dtypes("number") if name in cells]
    if "layer" in cells and cells["layer"].duplicated().any():
        cells = _row_for_each_layer(cells, list(cells.columns.drop(numbers)))
        return Sheet(cells, [True] * cells.shape[1], constant)
    return Sheet(cells.rename(columns=_heading), [name in numbers for name in cells], constant)


def _row_for_each_layer(cells: pd.DataFrame, series: list[str]) -> pd.DataFrame:
    """Each of several curves through the layers gets a column."""
    curves = {
        f"{_heading(name)}: {', '.join(map(str, labels))}": rows.set_index("layer")[name]
        for name in cells.columns.drop(["layer", *series])
        for labels, rows in cells.groupby(series, sort=False)
    }
    return pd.DataFrame(curves).fillna("").rename_axis("Layer").reset_index()


def _in_words(values: "pd.Series[Any]") -> "pd.Series[str]":
    if values.name in _FORMATS:
        words = values.map(_FORMATS[str(values.name)], na_action="ignore")
    elif types.is_bool_dtype(values):
        words = values.map({True: "yes", False: "no"})
    elif types.is_float_dtype(values):
        words = values.map("{:.1%}".format, na_action="ignore")
    else:
        words = values.map(str, na_action="ignore")
    return words.astype("str").fillna("")


def _heading(name: object) -> str:
    return _HEADINGS.get(str(name)) or glossary.title(str(name).replace("_", " "))
