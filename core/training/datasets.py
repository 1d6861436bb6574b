"""Labelled messages as tables of `text`, `label`, `language`, `source` and perhaps `kind`."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from anyascii import anyascii

from ..arrays import Floats
from ..corpora.catalog import CORPORA
from ..errors import BabelscopeError
from ..languages import ARTICLE_LANGUAGES, STARTER_LANGUAGES, UNDETERMINED
from ..progress import Progress, silent
from ..review import labelled_messages
from ..tables import Source, find_column
from ..toxicity.behaviour import ABUSE_OF, behaviour_suite, curt_suite, written_messages
from ..toxicity.kinds import ABUSE, kinds_in
from ..toxicity.verdicts import VERDICT_COLUMNS

DATA = Path(__file__).parent / "data"
# Relatives and neighbours of the starter languages, whose everyday sentences carry over to them.
_OTHER_LANGUAGES = (
    "af",
    "bg",
    "ca",
    "cs",
    "da",
    "gl",
    "he",
    "id",
    "mr",
    "ro",
    "sv",
    "uk",
    "ur",
    "vi",
)
_CURT = 26  # characters once romanised, which puts all scripts on one scale
_EVERYDAY_EACH = 300  # sentences a language, when measuring


def written() -> pd.DataFrame:
    """Our model-written set. Each row was written as one kind, so it is rated 0 for the others."""
    rows = written_messages(DATA / "written")
    abuse = rows["kind"].map(ABUSE_OF)
    return rows.assign(
        **{kind: (abuse == kind).astype(int) for kind in ABUSE},
        curt=[int(len(anyascii(text)) <= _CURT) for text in rows["text"]],
    )


def everyday_sentences(*, for_training: bool, progress: Progress = silent) -> pd.DataFrame:
    """Tatoeba sentences, all taken as harmless. No sentence or translation is in both parts.

    The article's five pairs stay out of the training part, because retrieval is measured on them.
    """
    rows = _tatoeba(STARTER_LANGUAGES[1:], progress)
    odd = rows["en"].map(lambda english: zlib.crc32(english.encode()) % 2 == 1)
    tested = rows["en"].isin(rows["en"][odd | rows["pair"].isin(ARTICLE_LANGUAGES)])
    part = rows[~tested & ~rows["text"].isin(rows["text"][tested]) if for_training else tested]
    return _harmless(part, "everyday")


def everyday_elsewhere(progress: Progress = silent) -> pd.DataFrame:
    """Tatoeba sentences of other pairs, for training. They share no text with the starter pairs."""
    known = _tatoeba(STARTER_LANGUAGES[1:], progress)["text"]
    rows = _tatoeba(_OTHER_LANGUAGES, progress)
    return _harmless(
        rows[~rows["en"].isin(known) & ~rows["text"].isin(known)], "everyday_elsewhere"
    )


@dataclass(frozen=True)
class Labelled:
    rows: pd.DataFrame
    notes: tuple[str, ...]
    others: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A file's remaining columns, such as its ids, with the index of `rows`."""

    def scores(self, name: str) -> Floats:
        """Those that the file holds already. Every row must have one from 0 to 1."""
        source = self.rows["source"].iloc[0]
        if not (column := find_column(self.others, [name])):
            raise BabelscopeError(f"{source} has no column '{name}'.", argument="scores_column")
        cells = self.others[column][self.rows.index]
        scores = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
        if len(wrong := cells[~scores.between(0, 1)]):
            raise BabelscopeError(
                f"Data row {wrong.index[0] + 1:,} of {source} has no score from 0 to 1 in "
                f"'{column}'. Give it one, or remove the row."
            )
        return np.asarray(scores, np.float64)


def labelled_file(
    path: str,
    text_column: str | None = None,
    label_column: str | None = None,
    language_column: str | None = None,
) -> Labelled:
    """A user's file, with its `kind`, `split`, `pair_id` and rated kinds if it has them."""
    messages = labelled_messages(Source.open(path), text_column, label_column, language_column)
    frame = messages.table.frame.reset_index(drop=True)
    rows = pd.DataFrame(
        {
            "text": messages.texts,
            "label": messages.labels,
            "language": messages.languages or UNDETERMINED,
            "source": path,
        }
    )
    used = [messages.columns.text, messages.columns.label, messages.columns.language]
    for name in ("kind", "split", "pair_id"):
        if column := find_column(frame, [name]):
            rows[name] = frame[column]
            used.append(column)
    # The kinds in a file that we scored are a model's guesses, and nobody's ratings.
    if not set(VERDICT_COLUMNS) <= set(frame):
        rows = rows.join(kinds_in(frame))
    return Labelled(rows, messages.notes, frame.loc[:, ~frame.columns.isin(used)])


def evaluation_set(
    name: str,
    text_column: str | None = None,
    label_column: str | None = None,
    language_column: str | None = None,
    *,
    progress: Progress = silent,
) -> Labelled:
    """`behaviour`, `curt`, `everyday`, or a file's labelled rows: its test split, if it has one."""
    if suite := {"behaviour": behaviour_suite, "curt": curt_suite}.get(name):
        return Labelled(suite(), (f"The {name} suite is model-written and model-labelled.",))
    if name == "everyday":
        rows = everyday_sentences(for_training=False, progress=progress)
        sample = rows.sample(frac=1, random_state=0).groupby("language").head(_EVERYDAY_EACH)
        return Labelled(sample, (CORPORA["tatoeba"].notice,))
    file = labelled_file(name, text_column, label_column, language_column)
    rows, notes = file.rows, file.notes
    if 0 < (tests := in_test_split(rows)).sum() < len(rows):
        notes += (f"{name}: uses the {tests.sum():,} of {len(rows):,} rows whose split is 'test'.",)
        rows = rows[tests]
    usable = rows["label"].notna() & rows["text"].map(lambda text: bool(text.strip()))
    if not usable.any():
        raise BabelscopeError(f"{name} has no row with both a message and a label. Add some.")
    if not usable.all():
        notes += (f"{name}: left out {(~usable).sum():,} rows without a message or a label.",)
    return Labelled(rows[usable], notes, file.others)


def in_test_split(rows: pd.DataFrame) -> "pd.Series[bool]":
    splits = rows["split"] if "split" in rows else pd.Series("", rows.index)
    return splits.str.strip().str.lower() == "test"


def _tatoeba(languages: Sequence[str], progress: Progress) -> pd.DataFrame:
    """A row for each side of each pair, with the pair's English in `en`."""
    tables = []
    for code in languages:
        pairs = CORPORA["tatoeba"].pairs(("en", code), progress).frame
        tables += [
            pairs.assign(text=pairs[side], language=side, pair=code) for side in ("en", code)
        ]
    return pd.concat(tables, ignore_index=True)


def _harmless(rows: pd.DataFrame, source: str) -> pd.DataFrame:
    return rows[["text", "language"]].drop_duplicates("text").assign(label=0, source=source)
