"""Sentences beside their translations."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Aligned:
    frame: pd.DataFrame
    """A column for each language code. A missing translation is an empty string."""
    notes: tuple[str, ...] = ()
    """What was dropped or guessed on the way, in sentences for the user."""
    origins: pd.DataFrame | None = None
    """Each sentence's row in its file, where `frame` was put together from several."""

    def file_rows(self, language: str) -> "pd.Series[int]":
        index = self.frame.index
        return index.to_series() if self.origins is None else self.origins.loc[index, language]

    def complete(self, *languages: str) -> "Aligned":
        """These columns, without the rows that lack one of them."""
        frame = self.frame[list(languages)]
        filled = frame.apply(lambda column: column.str.strip() != "").all(axis="columns")
        return replace(self, frame=frame).without(~filled, "with an empty side")

    def without(self, dropped: "pd.Series[bool]", why: str) -> "Aligned":
        count = int(dropped.sum())
        note = f"Dropped {count:,} {'row' if count == 1 else 'rows'} {why}."
        return (
            replace(self, frame=self.frame[~dropped], notes=(*self.notes, note)) if count else self
        )


def sample_rows(frame: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """Up to `count` random rows, in their original order.

    A larger sample holds a smaller one, and so reuses its embeddings.
    """
    return frame.iloc[np.sort(np.random.default_rng(seed).permutation(len(frame))[:count])]


def split_lines(content: bytes) -> list[str]:
    """Only a line feed ends a line: sentences may hold U+2028 and its like."""
    text = content.decode("utf-8-sig").removesuffix("\n")
    return [line.strip() for line in text.split("\n")]
