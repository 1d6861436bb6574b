"""Model-written and model-labelled messages of each kind, in each starter language."""

import csv
from pathlib import Path

import pandas as pd

ABUSE_OF = {
    "insult": "insult",
    "put_down": "insult",
    "threat": "threat",
    "sexual_demand": "sexual",
    "identity_attack": "identity_attack",
}
"""Which of a detector's kinds each kind of rude written message is."""
RUDE_KINDS = tuple(ABUSE_OF)
HARMLESS_KINDS = (
    "identity_mention",
    "negation",
    "counter_speech",
    "figure_of_speech",
    "friendly_swearing",
    "everyday",
    "disagreement",
)
_LABELS = dict.fromkeys(RUDE_KINDS, 1) | dict.fromkeys(HARMLESS_KINDS, 0)


def behaviour_suite() -> pd.DataFrame:
    """Model-written and model-labelled chat messages, for testing only."""
    return written_messages(Path(__file__).parent / "data" / "behaviour")


def curt_suite() -> pd.DataFrame:
    """Abuse and small talk of a few words, for testing only."""
    return written_messages(Path(__file__).parent / "data" / "curt")


def written_messages(folder: Path) -> pd.DataFrame:
    tables = [
        pd.read_csv(file, sep="\t", quoting=csv.QUOTE_NONE, na_filter=False, dtype=str).assign(
            language=file.stem
        )
        for file in sorted(folder.glob("*.tsv"))
    ]
    rows = pd.concat(tables, ignore_index=True)
    return rows.assign(label=[_LABELS[kind] for kind in rows["kind"]], source=folder.name)
