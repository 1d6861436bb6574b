"""Labelled messages as tables of `text`, `label`, `language`, `source` and perhaps `kind`."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from anyascii import anyascii

from ..corpora.catalog import CORPORA
from ..evaluation import Labelled, labelled_file
from ..languages import ARTICLE_LANGUAGES, STARTER_LANGUAGES
from ..progress import Progress, silent
from ..toxicity.behaviour import ABUSE_OF, behaviour_suite, curt_suite, written_messages
from ..toxicity.kinds import ABUSE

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
        return Labelled(suite()).noting(f"The {name} suite is model-written and model-labelled.")
    if name == "everyday":
        rows = everyday_sentences(for_training=False, progress=progress)
        sample = rows.sample(frac=1, random_state=0).groupby("language").head(_EVERYDAY_EACH)
        return Labelled(sample).noting(CORPORA["tatoeba"].notice)
    return labelled_file(name, text_column, label_column, language_column).for_testing()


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
