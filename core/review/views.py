"""Ways of looking at a review's snapshot: filtered and worst first, by language, in a sentence."""

import pandas as pd

from ..language import UNDETECTED
from ..languages import language_name
from ..toxicity.meaning import KIND_THRESHOLD, threshold_text
from ..wording import counted
from .queue import ANY_SCORE, Filters, Review
from .thresholds import with_rates


def matching(
    review: Review, model: str, rows: pd.DataFrame, filters: Filters, threshold: float
) -> pd.DataFrame:
    """Worst first. Rows with no score come last, and ties keep the file's order."""
    kept = pd.Series(True, rows.index)
    if filters.words.strip():
        kept &= review.searchable.holding(filters.words)
    if filters.languages:
        kept &= rows["language"].isin(filters.languages)
    if filters.kind:
        kept &= review.scores_of(model).kinds[filters.kind] >= KIND_THRESHOLD
    if filters.scores != ANY_SCORE:
        kept &= rows["toxicity"].between(*filters.scores)
    if filters.state == "Flagged":
        kept &= rows["toxicity"] >= threshold
    elif filters.state in ("Undecided", "Decided"):
        kept &= rows["decision"].notna() == (filters.state == "Decided")
    return rows[kept].sort_values("toxicity", ascending=False, kind="stable")


def kinds_shown(review: Review, model: str, row: int) -> dict[str, float]:
    """The kinds that the filter finds this row under, the highest first."""
    kinds = {kind: float(values[row]) for kind, values in review.scores_of(model).kinds.items()}
    found = [(kind, score) for kind, score in kinds.items() if score >= KIND_THRESHOLD]
    return dict(sorted(found, key=lambda each: -each[1]))


def labelled(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["toxicity"].notna() & rows["label"].notna()]


def languages_in(rows: pd.DataFrame) -> list[str]:
    return sorted(set(rows["language"].unique()) - {UNDETECTED}, key=language_name)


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
        f"{'is' if flagged.sum() == 1 else 'are'} flagged** at {threshold_text(threshold)}."
    )
    if not decided.any():
        return answer
    overruled = decided & rows["toxicity"].notna() & (flagged != (rows["decision"] == 1))
    return (
        f"{answer} You have decided {decided.sum():,}, overruling {overruled.sum():,}; "
        f"flagged and still undecided: **{(flagged & ~decided).sum():,}**."
    )
