"""A message as it was read, with the way back to what was typed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from ...arrays import Integers

Span = tuple[int, int]


class Disguise(StrEnum):
    INVISIBLE = "invisible characters"
    REVERSED = "reversed writing"
    MARKS = "added marks"
    LOOK_ALIKES = "look-alike letters"
    SPACING = "spacing"
    SEPARATORS = "separators"
    SYMBOLS = "digits or symbols for letters"
    STRETCHING = "stretched letters"
    SWAPS = "swapped letters"
    TRANSLITERATION = "transliteration"
    EMOJI = "abusive emoji"


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    disguise: Disguise | None = None
    """None for what hides nothing, such as a mention or bold type."""


@dataclass(frozen=True, eq=False)
class Reading:
    typed: str
    text: str
    """With disguises undone, and without mentions, links and formatting."""
    disguises: tuple[Disguise, ...] = ()
    _origins: Integers | None = field(default=None, repr=False)
    """The typed span behind each character of `text`, once the two differ."""

    def typed_span(self, span: Span) -> Span:
        """Where a span of `text` lies in `typed`."""
        if self._origins is None:
            return span
        origins = self._origins[span[0] : max(span[1], span[0] + 1)]
        return int(origins.min()), int(origins.max())

    def edited(self, edits: Iterable[Edit]) -> "Reading":
        """Of two edits that overlap, the earlier one wins."""
        changes = [edit for edit in edits if edit.text != self.text[edit.start : edit.end]]
        if not changes:
            return self
        before = self._origins
        if before is None:
            before = np.arange(len(self.text))[:, None] + np.array([0, 1])
        parts, firsts, lasts = [], list[int](), list[int]()
        disguises, done = list[Disguise | None](self.disguises), 0
        for start, end, text, disguise in sorted(changes, key=lambda edit: edit[:3]):
            if start >= done:
                parts += [self.text[done:start], text]
                firsts += chain(range(done, start), repeat(start, len(text)))
                lasts += chain(range(done, start), repeat(end - 1, len(text)))
                disguises.append(disguise)
                done = end
        rest = range(done, len(self.text))
        origins = np.stack([before[[*firsts, *rest], 0], before[[*lasts, *rest], 1]], axis=1)
        named = tuple(dict.fromkeys(filter(None, disguises)))
        return Reading(self.typed, "".join(parts) + self.text[done:], named, origins)

    def stripped(self) -> "Reading":
        start, end = len(self.text) - len(self.text.lstrip()), len(self.text.rstrip())
        return self.edited([Edit(0, start, ""), Edit(end, len(self.text), "")])
