"""What teaching changed: verdicts before and after, and whether the detector got worse."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..evaluation import rate_difference
from ..languages import UNDETERMINED, language_name
from ..progress import Progress, silent
from ..toxicity import Detector
from ..wording import counted

CORRECTIONS, OTHER_LABELS, HELD_OUT, GUARD = "corrections", "other labels", "held out", "guard"
ALL_LANGUAGES = "all"
_UNSEEN = {HELD_OUT: "held-out message", GUARD: "guard message"}
_MOST_LOST = 0.01


def right(detector: Detector, rows: pd.DataFrame, progress: Progress = silent) -> "pd.Series[bool]":
    """Whether its verdict on each row's `text` agrees with the `label`."""
    flagged = detector.score(rows["text"], progress=progress) >= detector.threshold
    return pd.Series(flagged == rows["label"].to_numpy(), rows.index, dtype=bool)


@dataclass(frozen=True, eq=False)
class Outcome:
    rows: pd.DataFrame
    """Each message's `set`, `language`, `text` and `label`; right or not, `before` and `after`."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each set, and for each language of those that were not learned."""
        counts = [
            {
                "set": name,
                "language": language,
                "messages": len(rows),
                "right_before": rows["before"].sum(),
                "right_after": rows["after"].sum(),
                "fixed": (rows["after"] & ~rows["before"]).sum(),
                "broken": (rows["before"] & ~rows["after"]).sum(),
            }
            for (name, language), rows in self._groups.items()
        ]
        return pd.DataFrame(counts)

    @property
    def changed(self) -> pd.DataFrame:
        """The messages that it was not taught, and now judges otherwise. Broken ones come first."""
        rows = self.rows[self.rows["set"].isin(list(_UNSEEN))]
        rows = rows[rows["before"] != rows["after"]].sort_values("after", kind="stable")
        return rows[["text", "language", "set"]].assign(
            label=rows["label"].map({1: "rude", 0: "harmless"}),
            change=rows["after"].map({True: "fixed", False: "broken"}),
        )

    @cached_property
    def losses(self) -> list[str]:
        """Where it got worse: by over a point on the guard, or beyond chance in any group."""
        losses = []
        for (name, language), rows in self._groups.items():
            change = rate_difference(rows["after"].to_numpy(), rows["before"].to_numpy())
            whole = language == ALL_LANGUAGES
            if change.sign < 0 or (name == GUARD and whole and change.value < -_MOST_LOST):
                where = "" if whole else f" in {_named(language)}"
                before, after = rows[["before", "after"]].mean()
                losses.append(f"from {before:.1%} to {after:.1%} on the {name} rows{where}")
        return losses

    @property
    def worse(self) -> bool:
        return bool(self.losses)

    @property
    def headline(self) -> str:
        if self.worse:
            return f"The new detector is worse. Its accuracy fell {self.losses[0]}."
        if (corrections := self._groups.get((CORRECTIONS, ALL_LANGUAGES))) is None:
            return "The new detector passes the check on messages that it did not learn."
        return (
            f"The new detector gets {corrections['after'].sum():,} of "
            f"{counted(len(corrections), 'correction')} right, and passes the check on messages "
            "that it did not learn."
        )

    @property
    def details(self) -> list[str]:
        """A sentence for each set that it did not learn."""
        return [
            f"Of {counted(row['messages'], _UNSEEN[row['set']])}, it fixes {row['fixed']:,} and "
            f"breaks {row['broken']:,}."
            for row in self.table.to_dict("records")
            if row["set"] in _UNSEEN and row["language"] == ALL_LANGUAGES
        ]

    @cached_property
    def _groups(self) -> dict[tuple[str, str], pd.DataFrame]:
        sets = {str(name): rows for name, rows in self.rows.groupby("set", sort=False)}
        groups = {(name, ALL_LANGUAGES): rows for name, rows in sets.items()}
        for name, rows in sets.items():
            if name in _UNSEEN and rows["language"].nunique() > 1:
                groups |= {(name, str(code)): part for code, part in rows.groupby("language")}
        return groups


def _named(language: str) -> str:
    return "undetermined languages" if language == UNDETERMINED else language_name(language)
