"""Scores and verdicts, added to a user's own table."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats


def with_verdicts(
    rows: pd.DataFrame, scores: Floats, threshold: float
) -> tuple[pd.DataFrame, list[str]]:
    """Every row and column stays. A blank message gets neither score nor verdict."""
    blank = np.isnan(scores)
    flagged = pd.Series(scores >= threshold, rows.index, "boolean").mask(blank)
    added: dict[str, Any] = {"toxicity": scores, "flagged": flagged}
    notes = []
    for name in filter(rows.columns.__contains__, added):
        kept = f"original_{name}"
        while kept in rows:
            kept = f"original_{kept}"
        rows = rows.rename(columns={name: kept})
        notes.append(f"The file's own column '{name}' is now called '{kept}'.")
    notes.append(f"Flagged {flagged.sum():,} of {(~blank).sum():,} messages at {threshold}.")
    if blank.any():
        notes.append(f"Blank, and so not scored: {blank.sum():,} of {len(rows):,} rows.")
    return rows.assign(**added), notes
