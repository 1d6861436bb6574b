"""Scores and verdicts, added to a user's own table."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Strings
from ..language.detector import LanguageFinder, stated_languages
from ..progress import Progress
from ..tables import Messages, renaming_notes, with_columns
from .detector import Detector
from .portions import Pace, counting_rows

VERDICT_COLUMNS = ("toxicity", "flagged", "language")


def judged_rows(
    chunks: Iterable[Messages],
    detector: Detector,
    threshold: float,
    progress: Progress,
    say: Callable[[str], None],
) -> Iterator[pd.DataFrame]:
    """A file's rows with their verdicts, in order, a few seconds' work at a time."""
    pace, finder, done = Pace(), LanguageFinder(say), 0
    for chunk in chunks:
        rows, texts, stated = chunk.table.frame, chunk.texts, stated_languages(chunk)
        for note in (*chunk.notes, *renaming_notes([] if done else rows.columns, VERDICT_COLUMNS)):
            say(note)
        # A file with no rows still gets its header.
        for part in pace.portions(texts) if texts else [slice(0, 0)]:
            in_file = slice(done + part.start, done + part.stop)
            languages = finder.complete(np.array(texts[part], object), stated[part], progress)
            scores = detector.score(
                texts[part], progress=counting_rows(progress, in_file, chunk.rows_in_file)
            )
            yield with_columns(rows.iloc[part], verdict_columns(scores, languages, threshold))
        done += len(texts)


def verdict_columns(scores: Floats, languages: Strings, threshold: float) -> dict[str, Any]:
    """A blank message gets neither score nor verdict."""
    flagged = pd.arrays.BooleanArray(scores >= threshold, np.isnan(scores))
    return dict(
        zip(VERDICT_COLUMNS, (scores, flagged, pd.array(languages, dtype="str")), strict=True)
    )


@dataclass
class Tally:
    """Counts verdicts as they go by."""

    threshold: float
    rows: int = 0
    blank: int = 0
    flagged: int = 0

    def add(self, scores: Floats) -> None:
        self.rows += len(scores)
        self.blank += int(np.isnan(scores).sum())
        self.flagged += int((scores >= self.threshold).sum())

    def notes(self) -> list[str]:
        scored = self.rows - self.blank
        notes = [f"Flagged {self.flagged:,} of {scored:,} messages at {self.threshold}."]
        if self.blank:
            notes.append(f"Blank, and so not scored: {self.blank:,} of {self.rows:,} rows.")
        return notes
