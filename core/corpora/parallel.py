"""A file of sentences, with or without their translations, in any of the usual shapes."""

from typing import Any

import pandas as pd

from ..errors import BabelscopeError
from ..languages import UNDETERMINED
from ..tables.language_cells import LanguageCells
from ..tables.table import Table
from ..wording import listed, quoted
from .aligned import Aligned
from .corpus_columns import LANGUAGE, PAIR, TEXT, Roles

_MAX_CELLS = 50_000_000
_MOST_MISTAKEN_IDS = 0.1


def aligned_from(name: str, table: Table, roles: Roles) -> Aligned:
    frame = pd.DataFrame({role: table.frame[header] for header, role in roles.items()})
    if TEXT in frame:
        aligned = _from_long_form(name, Aligned(frame, table.notes))
    else:
        others = [header for header in table.frame.columns if header not in roles]
        left_out = [f"Left out the columns with no language's sentences: {listed(others)}."]
        aligned = Aligned(frame, (*table.notes, *left_out * bool(others)))
    if aligned.frame.empty:
        raise no_sentences(name)
    return aligned


def no_sentences(name: str) -> BabelscopeError:
    return BabelscopeError(f"There are no sentences in {name}. Give a file with some.")


def _from_long_form(name: str, sentences: Aligned) -> Aligned:
    sentences = sentences.without(sentences.frame[TEXT].str.strip() == "", "with no text")
    frame, blank = sentences.frame, pd.Series("", sentences.frame.index, str)
    stated = LanguageCells()
    codes = pd.Series(stated.codes(frame.get(LANGUAGE, blank).tolist()), frame.index, str)
    # A sentence of no known language is nobody's translation.
    ids = frame.get(PAIR, blank).str.strip().where(codes != UNDETERMINED, "")
    ids, id_notes = _translation_ids(frame.assign(**{PAIR: ids, LANGUAGE: codes}))
    sentences = Aligned(
        frame.assign(**{PAIR: ids, LANGUAGE: codes}), (*sentences.notes, *stated.notes(), *id_notes)
    )
    sentences = sentences.without(sentences.frame.duplicated() & (ids != ""), "repeated in full")
    return _side_by_side(name, sentences)


def _translation_ids(sentences: pd.DataFrame) -> tuple["pd.Series[str]", list[str]]:
    """Less those that two sentences of one language share. If many do, they name users or chats."""
    ids, distinct = sentences[PAIR], sentences[sentences[PAIR] != ""].drop_duplicates()
    repeats = distinct[PAIR][distinct.duplicated([PAIR, LANGUAGE])]
    if repeats.empty:
        return ids, []
    doubtful = ids.isin(repeats)
    if doubtful.mean() > _MOST_MISTAKEN_IDS:
        doubtful = ids != ""
    note = (
        f"Data row {repeats.index[0] + 1:,} repeats the id {quoted(repeats.iloc[0])} within its "
        f"language, so {doubtful.sum():,} sentences are not read as translations."
    )
    return ids.mask(doubtful, ""), [note]


def _side_by_side(name: str, long_form: Aligned) -> Aligned:
    """A row for each id, in order of appearance. A sentence with no id stands alone."""
    sentences = long_form.frame
    alone = sentences[PAIR] == ""
    # Ids have been stripped, so none starts with a space.
    rows, ids = pd.factorize(sentences[PAIR].mask(alone, " " + sentences.index.astype(str)))
    languages = sentences[LANGUAGE].nunique()
    if len(ids) * languages > _MAX_CELLS:
        raise BabelscopeError(
            f"{name} has {len(ids):,} sentences in {languages} languages, more than "
            f"{_MAX_CELLS:,} cells side by side. Use a part of it."
        )

    def spread(values: "pd.Series[Any]", blank: str | int) -> pd.DataFrame:
        by_language = values.set_axis(rows).groupby(sentences[LANGUAGE].array, sort=False)
        return pd.DataFrame(
            {code: each.reindex(range(len(ids)), fill_value=blank) for code, each in by_language}
        )

    origins = spread(sentences.index.to_series().astype("int32"), -1)
    return Aligned(spread(sentences[TEXT], ""), long_form.notes, origins)
