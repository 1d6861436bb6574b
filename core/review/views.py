"""Ways of looking at a review's snapshot: filtered and worst first, by language, in a sentence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..language.detector import UNDETECTED
from ..languages import language_name
from ..statistics import wilson_interval
from ..wording import counted
from .queue import Review
from .thresholds import sweep, with_rates

ANY_SCORE = (0.0, 1.0)
STATES = ("All messages", "Flagged", "Undecided", "Decided")


@dataclass(frozen=True)
class Filters:
    words: str = ""
    languages: tuple[str, ...] = ()
    scores: tuple[float, float] = ANY_SCORE
    state: str = STATES[0]


def matching(
    review: Review, rows: pd.DataFrame, filters: Filters, threshold: float
) -> pd.DataFrame:
    """Worst first. Rows with no score come last, and ties keep the file's order."""
    kept = pd.Series(True, rows.index)
    if filters.words.strip():
        kept &= review.searchable.holding(filters.words)
    if filters.languages:
        kept &= rows["language"].isin(filters.languages)
    if filters.scores != ANY_SCORE:
        kept &= rows["toxicity"].between(*filters.scores)
    if filters.state == "Flagged":
        kept &= rows["toxicity"] >= threshold
    elif filters.state in ("Undecided", "Decided"):
        kept &= rows["decision"].notna() == (filters.state == "Decided")
    return rows[kept].sort_values("toxicity", ascending=False, kind="stable")


def scored(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["toxicity"].notna()]


def labelled(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["toxicity"].notna() & rows["label"].notna()]


def languages_in(rows: pd.DataFrame) -> list[str]:
    return sorted(set(rows["language"].unique()) - {UNDETECTED}, key=language_name)


def figures(rows: pd.DataFrame, *thresholds: float) -> pd.DataFrame:
    return sweep(rows["toxicity"].to_numpy(), rows["label"].to_numpy(), thresholds)


def by_language(rows: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """A row for each language among the scored messages, the commonest first."""
    flagged, rude = rows["toxicity"] >= threshold, rows["label"] == 1
    counts = pd.DataFrame(
        {
            "messages": True,
            "flagged": flagged,
            "decided": rows["decision"].notna(),
            "labelled": rows["label"].notna(),
            "caught": flagged & rude,
            "false_alarms": flagged & (rows["label"] == 0),
            "missed": ~flagged & rude,
        }
    )
    table = counts[rows["toxicity"].notna()].groupby(rows["language"]).sum()
    table = table.sort_values("messages", ascending=False, kind="stable").reset_index()
    table.insert(3, "share_flagged", table["flagged"] / table["messages"])
    if not table["labelled"].any():
        return table.drop(columns=["labelled", "caught", "false_alarms", "missed"])
    return with_rates(table)


def queue_headline(rows: pd.DataFrame, threshold: float) -> str:
    flagged, decided = rows["toxicity"] >= threshold, rows["decision"].notna()
    count = int(rows["toxicity"].notna().sum())
    if not count and (waiting := int(rows["waiting"].sum())):
        kept = (
            f" Your {counted(int(decided.sum()), 'decision')} will stay." if decided.any() else ""
        )
        return f"**{counted(waiting, 'message')}** to score.{kept}"
    so_far = " scored so far" if rows["waiting"].any() else ""
    answer = (
        f"**{flagged.sum():,} of {counted(count, 'message')}{so_far} "
        f"{'is' if flagged.sum() == 1 else 'are'} flagged** at {threshold:.10g}."
    )
    if not decided.any():
        return answer
    overruled = decided & rows["toxicity"].notna() & (flagged != (rows["decision"] == 1))
    return (
        f"{answer} You have decided {decided.sum():,}, overruling {overruled.sum():,}; "
        f"flagged and still undecided: **{(flagged & ~decided).sum():,}**."
    )


def effect(rows: pd.DataFrame, threshold: float) -> str:
    """What a threshold does to these rows, with the counts and the interval behind each rate."""
    at = figures(rows, threshold).iloc[0]
    caught, wrong, missed = (int(at[name]) for name in ("caught", "false_alarms", "missed"))
    parts = [f"flags **{at['flagged']:,.0f}** of {len(scored(rows)):,}"]
    if caught + wrong:
        parts.append(f"precision {_rate(caught, caught + wrong)}")
    if caught + missed:
        parts.append(f"recall {_rate(caught, caught + missed)}")
    return "; ".join(parts)


def _rate(hits: int, count: int) -> str:
    low, high = np.multiply(wilson_interval(hits / count, count), 100)
    digits = 1 if 0 < hits < count and not 0.01 <= hits / count <= 0.99 else 0
    return f"**{hits / count:.{digits}%}** ({hits:,} of {count:,}, likely {low:.0f}–{high:.0f}%)"
