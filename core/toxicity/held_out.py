"""What scores meant on messages that a detector was not trained on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    messages: int
    rude: int


@dataclass(frozen=True)
class HeldOut:
    bands: tuple[Band, ...]
    languages: Mapping[str, int]
    """How many of the messages were in each language."""

    @classmethod
    def recorded_in(cls, training: Mapping[str, Any]) -> "HeldOut | None":
        """None for a detector from before `babelscope train` kept this record."""
        record = training.get("held_out")
        if not isinstance(record, dict) or not record.get("bands"):
            return None
        bands = (Band(b["low"], b["high"], b["messages"], b["rude"]) for b in record["bands"])
        return cls(tuple(bands), record.get("languages", {}))

    @property
    def rude_share(self) -> float:
        return sum(b.rude for b in self.bands) / max(1, sum(b.messages for b in self.bands))

    def band_of(self, score: float) -> Band:
        return next((band for band in self.bands if score < band.high), self.bands[-1])
