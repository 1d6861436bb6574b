"""Adding our columns to a user's table without losing any of theirs."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd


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
    return rows.rename(columns=making_way(rows.columns, added)).assign(**added)


def renaming_notes(own: Iterable[str], added: Iterable[str]) -> list[str]:
    return [
        f"The file's own column '{name}' is now called '{kept}'."
        for name, kept in making_way(own, added).items()
    ]
