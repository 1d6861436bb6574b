"""The kinds of abuse that a detector scores beside rudeness itself."""

import pandas as pd

from ..tables import find_column

ABUSE = ("insult", "threat", "sexual", "identity_attack")
"""What a rude message does. Its top kind is the highest of these."""
KINDS = (*ABUSE, "profanity", "severe")
"""The last two say how it is put. Friendly swearing is profanity, and still not rude."""
# As Jigsaw's data sets, the models trained on them, and Perspective call them.
_OTHER_NAMES = {
    "sexual": ["sexual_explicit", "sexually_explicit"],
    "identity_attack": ["identity_hate"],
    "profanity": ["obscene"],
    "severe": ["severe_toxic", "severe_toxicity"],
}


def kind_columns(table: pd.DataFrame) -> dict[str, str]:
    """For each kind that the table has, under any of its names, that column's header."""
    found = {kind: find_column(table, [kind, *_OTHER_NAMES.get(kind, [])]) for kind in KINDS}
    return {kind: column for kind, column in found.items() if column}


def kinds_in(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that rate a kind from 0 to 1, under our names. An empty cell is unrated."""
    found = {}
    for kind, column in kind_columns(table).items():
        ratings = pd.to_numeric(table[column], errors="coerce").astype(float)
        if ratings.notna().any() and ratings.dropna().between(0, 1).all():
            found[kind] = ratings
    return pd.DataFrame(found, table.index)
