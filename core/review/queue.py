"""A queue of messages under review. It lives in one visitor's memory and nowhere else."""

import hashlib
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Booleans, Floats, Integers, Strings
from ..language.detector import UNDETECTED, LanguageFinder, stated_languages
from ..progress import Progress, silent
from ..tables import Messages, Searchable, excel_holds
from ..toxicity.detector import Detector
from ..toxicity.verdicts import Pace, counting_rows
from .decisions import HARMLESS, RUDE, Decisions

Choice = Literal["confirm", "overrule", "rude", "harmless", "clear"]


@dataclass(frozen=True)
class Scores:
    """One model's scores. A row is done, yet NaN, when its message is blank."""

    values: Floats
    done: Booleans


@dataclass(eq=False, repr=False)
class Review:
    name: str
    rows: pd.DataFrame
    """The file's own rows and columns."""
    text_column: str
    label_column: str | None
    labels: Floats
    languages: Strings
    decisions: Decisions
    scores: dict[str, Scores] = field(default_factory=dict)
    """By model, so that going back to an earlier one costs nothing."""
    notes: list[str] = field(default_factory=list)
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(cls, messages: Messages) -> "Review":
        nothing = np.full(len(messages.texts), np.nan)
        return cls(
            messages.name,
            messages.table.frame,
            messages.columns.text,
            messages.columns.label,
            nothing if messages.labels is None else messages.labels,
            stated_languages(messages),
            Decisions(nothing.copy()),
        )

    @property
    def texts(self) -> "pd.Series[str]":
        return self.rows[self.text_column]

    @cached_property
    def searchable(self) -> Searchable:
        return Searchable(self.texts)

    @cached_property
    def fits_excel(self) -> bool:
        longest = max(column.str.len().max() for _, column in self.rows.items())
        return excel_holds(1 + len(self.rows), longest)

    def scores_of(self, model: str) -> Scores:
        if model not in self.scores:
            count = len(self.rows)
            self.scores[model] = Scores(np.full(count, np.nan), np.zeros(count, dtype=bool))
        return self.scores[model]

    def continue_from(self, earlier: "Review") -> None:
        """Takes over the work done on the same messages, opened before or with other columns."""
        self.decisions, self.scores = earlier.decisions, earlier.scores

    def unfinished(self, model: str) -> Integers:
        """The rows that still lack a score or a language."""
        return np.flatnonzero(~self.scores_of(model).done | (self.languages == UNDETECTED))

    def score(self, detector: Detector, progress: Progress = silent) -> Iterator[int]:
        """Fills in the missing scores and languages, and yields how many rows it has finished."""
        model, finder = model_key(detector), LanguageFinder(self.notes.append)
        scores, waiting = self.scores_of(model), self.unfinished(model)
        # Repeats go side by side, so that the detector sees them together and scores them once.
        waiting = waiting[np.argsort(self.texts.iloc[waiting].factorize()[0], kind="stable")]
        texts = self.texts.iloc[waiting].to_numpy()
        for part in Pace().portions(texts.tolist()):
            rows, some = waiting[part], texts[part]
            new, report = ~scores.done[rows], counting_rows(progress, part, len(waiting))
            self.languages[rows] = finder.complete(some, self.languages[rows], progress)
            scores.values[rows[new]] = detector.score(some[new].tolist(), progress=report)
            scores.done[rows] = True
            yield part.stop

    def decide(self, rows: ArrayLike, choice: Choice, model: str, threshold: float) -> None:
        """A row with no score has no verdict, and is left as it is."""
        rows, scores = np.asarray(rows, dtype=np.int64), self.scores_of(model).values
        rows = rows[~np.isnan(scores[rows])]
        flagged = scores[rows] >= threshold
        meanings: dict[Choice, ArrayLike] = {
            "confirm": flagged,
            "overrule": ~flagged,
            "rude": RUDE,
            "harmless": HARMLESS,
            "clear": np.nan,
        }
        self.decisions.set(rows, meanings[choice])

    def snapshot(self, model: str) -> pd.DataFrame:
        """The review as it stands, while scoring goes on. A decision beats the file's label."""
        scores, decisions = self.scores_of(model), self.decisions.values
        done = scores.done.copy()
        return pd.DataFrame(
            {
                "text": self.texts,
                "language": self.languages.copy(),
                "toxicity": np.where(done, scores.values, np.nan),
                "waiting": ~done,
                "decision": decisions.copy(),
                "file_label": self.labels,
                "label": np.where(np.isnan(decisions), self.labels, decisions),
            }
        )


def model_key(detector: Detector) -> str:
    """Short enough to stand in every row of an export."""
    return hashlib.sha256(detector.fingerprint.encode()).hexdigest()[:12]
