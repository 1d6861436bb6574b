"""A file of sentences, with or without their translations, in any of the usual shapes."""

import pandas as pd

from ..errors import BabelscopeError
from ..languages import UNDETERMINED, language_name
from ..tables.language_cells import LanguageCells
from ..tables.table import Table
from ..wording import listed, quoted
from .aligned import Aligned
from .corpus_columns import LANGUAGE, PAIR, TEXT, Roles

_MAX_CELLS = 50_000_000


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
    sentences = Aligned(
        frame.assign(**{PAIR: ids, LANGUAGE: codes}), (*sentences.notes, *stated.notes())
    )
    sentences = sentences.without(sentences.frame.duplicated() & (ids != ""), "repeated in full")
    return Aligned(_side_by_side(name, sentences.frame), sentences.notes)


def _side_by_side(name: str, sentences: pd.DataFrame) -> pd.DataFrame:
    """A row for each id, in order of appearance. A sentence with no id stands alone."""
    alone = sentences[PAIR] == ""
    if (second := sentences.duplicated([PAIR, LANGUAGE]) & ~alone).any():
        at = sentences.index[second][0]
        raise BabelscopeError(
            f"Data row {at + 1:,} of {name} is a second {language_name(sentences[LANGUAGE][at])} "
            f"sentence with the id {quoted(sentences[PAIR][at])}. Give each set of translations "
            "an id of its own, or leave the ids out with --columns."
        )
    # Ids have been stripped, so none starts with a space.
    rows, ids = pd.factorize(sentences[PAIR].mask(alone, " " + sentences.index.astype(str)))
    languages = sentences[LANGUAGE].nunique()
    if len(ids) * languages > _MAX_CELLS:
        raise BabelscopeError(
            f"{name} has {len(ids):,} sentences in {languages} languages, more than "
            f"{_MAX_CELLS:,} cells side by side. Use a part of it."
        )
    by_language = sentences[TEXT].set_axis(rows).groupby(sentences[LANGUAGE].array, sort=False)
    return pd.DataFrame(
        {code: texts.reindex(range(len(ids)), fill_value="") for code, texts in by_language}
    )
