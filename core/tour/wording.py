"""Words that follow the figures, whichever way those go."""

from collections.abc import Iterable

import pandas as pd

MOST = 0.5
"""The share from which a headline may say that something happens, without a "but"."""
_NOTICEABLE = 0.05  # about the 95% interval of a share measured on the story's samples


def opening(phrase: str) -> str:
    return phrase[0].upper() + phrase[1:]


def listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def by_change(before: float, after: float, up: str, level: str, down: str) -> str:
    if abs(after - before) < _NOTICEABLE:
        return level
    return up if after > before else down


def change(before: float, after: float) -> str:
    verb = by_change(before, after, "rises", "goes", "falls")
    return f"{verb} from {before:.0%} to {after:.0%}"


def leaders(shares: "pd.Series[float]") -> list[str]:
    """All that are highest in whole percent, so that a tie is never told as a win."""
    rounded = (100 * shares).round()
    return list(map(str, shares.index[rounded == rounded.max()]))
