"""The behaviour suite: written test messages of each kind, in each starter language."""

import csv
from pathlib import Path

import pandas as pd

RUDE_KINDS = ("insult", "put_down", "threat", "sexual_demand", "identity_attack")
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


def written_messages(folder: Path) -> pd.DataFrame:
    tables = [
        pd.read_csv(file, sep="\t", quoting=csv.QUOTE_NONE, na_filter=False, dtype=str).assign(
            language=file.stem
        )
        for file in sorted(folder.glob("*.tsv"))
    ]
    rows = pd.concat(tables, ignore_index=True)
    return rows.assign(label=[_LABELS[kind] for kind in rows["kind"]], source=folder.name)
