"""A corpus from what the user typed: one of our names, or a file of their own."""

import hashlib
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import BabelscopeError
from ..languages import UNDETERMINED, find_language, language_name
from ..tables import Source, Table, find_column, limits, read_table
from ..tables.columns import (
    ID_NAMES,
    TEXT_NAMES,
    column_names,
    language_codes,
    language_columns,
    matching_columns,
    stated_language_columns,
)
from ..tables.messages import check_texts
from ..tables.source import decode
from ..tables.workbooks import is_workbook
from ..wording import counted, listed, quoted
from .aligned import Aligned
from .catalog import ALIASES, CORPORA, Corpus, OwnFile

TEXT, LANGUAGE, PAIR = "text", "language", "pair"
PARTS = {TEXT: "sentences", LANGUAGE: "their language", PAIR: "the id that translations share"}
Roles = dict[str, str]
"""From a header to a language code or one of `PARTS`. Other columns are left out."""

_MAX_DESCRIBED = 6
_MAX_CELLS = 50_000_000
_MOST_MISTAKEN_IDS = 0.1
_SIDE = re.compile(r"(?:.*/)?[^/]+\.(\w+)-(\w+)\.(?P<language>\1|\2)")
_TALK_URL = r"https?://(?:www\.)?ted\.com/talks/\S*"
_TALK_HEADER_LINES = 5  # URL, description, keywords, id, title


def open_corpus(name_or_path: str, columns: Mapping[str, str] | None = None) -> Corpus:
    """`columns` says what a file's columns hold: a language each, or text, language and pair."""
    name = name_or_path.strip().lower()
    if corpus := CORPORA.get(ALIASES.get(name, name)):
        return corpus
    if name_or_path != "-" and not os.path.lexists(name_or_path):
        raise BabelscopeError(
            f"'{name_or_path}' is neither a corpus nor a file. "
            f"Give a file's path, or one of: {', '.join(CORPORA)}."
        )
    return corpus_from(Source.open(name_or_path), columns)


def corpus_from(source: Source, columns: Mapping[str, str] | None = None) -> OwnFile:
    return corpus_in(source, corpus_table(source, columns or ()), columns)


def read_parallel(source: Source, columns: Mapping[str, str] | None = None) -> Aligned:
    """A column for each language. Sentences whose language is not given are under `und`."""
    return corpus_from(source, columns).content


def corpus_table(source: Source, expected: Collection[str] = ()) -> Table:
    """Like `read_table`, but an OPUS zip is a table too."""
    limits.check_size(source.name, len(source.content))
    if (sides := _moses_sides(source.member_names())) and not is_workbook(source):
        aligned = _read_moses(source, sides)
        table = Table(aligned.frame, aligned.notes)
        table.check_limits(source.name)
        return table
    return read_table(source, expected)


def corpus_in(source: Source, table: Table, columns: Mapping[str, str] | None) -> OwnFile:
    """For a table that has been read already."""
    name, frame = source.name, table.frame
    if frame.empty:
        raise _no_sentences(name)
    roles = guess_roles(name, frame) if columns is None else _checked_roles(name, frame, columns)
    for header in roles:
        check_texts(name, table, header, argument="columns")
    content = _aligned_from(name, table, roles)
    return OwnFile(
        name=name,
        title=Path(name).name,
        terms=f"{counted(len(frame), 'row')}; {_described(roles)}.",
        digest=hashlib.sha256(f"{source.digest} {roles}".encode()).hexdigest(),
        most_pairs=len(content.frame),
        content=content,
        details=frame.drop(columns=[header for header in roles if roles[header] not in PARTS]),
        columns=None if columns is None else roles,
    )


def _described(roles: Roles) -> str:
    parts = [f"{role_name(role)} from {quoted(header)}" for header, role in roles.items()]
    hidden = len(parts) - _MAX_DESCRIBED
    return ", ".join(parts[:_MAX_DESCRIBED]) + (f" and {hidden} more" if hidden > 0 else "")


# What each column holds: one language's sentences, or a part of the long form


def guess_roles(name: str, frame: pd.DataFrame) -> Roles:
    texts, languages = matching_columns(frame, TEXT_NAMES), stated_language_columns(frame)
    if texts and languages:
        pairs = dict.fromkeys(matching_columns(frame, ID_NAMES)[:1], PAIR)
        return {texts[0]: TEXT, languages[0]: LANGUAGE, **pairs}
    by_language = language_columns(name, frame)
    if len(by_language) > 1 or (by_language and not texts):
        return {header: code for code, header in by_language.items()}
    if texts or len(frame.columns) == 1:
        return {(texts or frame.columns)[0]: TEXT}
    raise BabelscopeError(
        f"Cannot tell which columns of {name} hold sentences: {column_names(frame)}. "
        "Name a column after each language, such as en and fr, or call one text, or say what "
        "they hold.",
        argument="columns",
    )


def _checked_roles(name: str, frame: pd.DataFrame, asked: Mapping[str, str]) -> Roles:
    """The user's choice, with headers as the file spells them and languages as codes."""
    headers: dict[str, str] = {}
    for spelling, meaning in asked.items():
        header = find_column(frame, [spelling])
        role = meaning.lower() if meaning.lower() in PARTS else find_language(meaning)
        if header is None:
            raise BabelscopeError(
                f"There is no column '{spelling}' in {name}. Choose from {column_names(frame)}."
            )
        if role is None:
            raise BabelscopeError(
                f"A column cannot hold {quoted(meaning)}. Name a language, such as fr, or one of: "
                f"{', '.join(PARTS)}."
            )
        if headers.setdefault(role, header) != header:
            raise BabelscopeError(
                f"The columns {quoted(headers[role])} and {quoted(header)} of {name} cannot both "
                f"hold {role_name(role)}. Choose one of them."
            )
    parts = headers.keys() & PARTS.keys()
    if not headers or (parts and (TEXT not in parts or len(parts) < len(headers))):
        raise BabelscopeError(
            f"Choose a language for each column of {name} that has sentences, or else one column "
            "of text, with or without its language and pair."
        )
    return {header: role for role, header in headers.items()}


def role_name(role: str) -> str:
    return PARTS.get(role) or language_name(role)


# Sentences beside their translations


def _aligned_from(name: str, table: Table, roles: Roles) -> Aligned:
    frame = pd.DataFrame({role: table.frame[header] for header, role in roles.items()})
    if TEXT in frame:
        aligned = _from_long_form(name, Aligned(frame, table.notes))
    else:
        others = [header for header in table.frame.columns if header not in roles]
        note = f"Left out the columns with no language's sentences: {listed(others)}."
        aligned = Aligned(frame, (*table.notes, note) if others else table.notes)
    if aligned.frame.empty:
        raise _no_sentences(name)
    return aligned


def _no_sentences(name: str) -> BabelscopeError:
    return BabelscopeError(f"There are no sentences in {name}. Give a file with some.")


def _from_long_form(name: str, sentences: Aligned) -> Aligned:
    sentences = sentences.without(sentences.frame[TEXT].str.strip() == "", "with no text")
    frame, blank = sentences.frame, pd.Series("", sentences.frame.index, str)
    stated, unknown = language_codes(frame.get(LANGUAGE, blank))
    codes = pd.Series(stated, frame.index, str)
    # A sentence of no known language is nobody's translation.
    ids = frame.get(PAIR, blank).str.strip().where(codes != UNDETERMINED, "")
    ids, id_notes = _translation_ids(frame.assign(**{PAIR: ids, LANGUAGE: codes}))
    sentences = Aligned(
        frame.assign(**{PAIR: ids, LANGUAGE: codes}), (*sentences.notes, *unknown, *id_notes)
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


# OPUS zips in Moses layout: one file for each side, with lines paired by number


def _moses_sides(names: list[str]) -> dict[str, str]:
    """The language of each member that is a side, such as `Books.en-fr.en` or `train.en`."""
    opus = {name: match["language"] for name in names if (match := _SIDE.fullmatch(name))}
    plain = {name: ending for name in names if len(ending := name.rpartition(".")[2]) == 2}
    return {name: code for name, end in (opus or plain).items() if (code := find_language(end))}


def _read_moses(source: Source, sides: dict[str, str]) -> Aligned:
    if len(sides) < 2 or len(set(sides.values())) < len(sides):
        raise BabelscopeError(
            f"{source.name} is not an OPUS zip in Moses layout. It needs one file for each "
            "language, named like Books.en-fr.en and Books.en-fr.fr."
        )
    texts = dict(zip(sides.values(), map(decode, source.members(sides)), strict=True))
    columns = {
        code: pd.Series(map(str.strip, text.lines()), dtype=str) for code, text in texts.items()
    }
    for code, column in columns.items():
        if (column == "").all():
            raise BabelscopeError(
                f"There is nothing in {texts[code].name}. Give each side its sentences."
            )
    # Blank lines at the end of a side are no sentences, unless the other side goes on.
    longest = max(int(column.index[column != ""].max() + 1) for column in columns.values())
    if any(len(column) < longest for column in columns.values()):
        counts = " and ".join(f"{len(column):,} in {code}" for code, column in columns.items())
        raise BabelscopeError(
            f"The sides of {source.name} differ in length ({counts}). "
            "Give each line its translation."
        )
    frame = pd.DataFrame({code: column[:longest] for code, column in columns.items()})
    notes = dict.fromkeys(note for text in texts.values() for note in text.notes)
    return Aligned(frame, tuple(notes)).without(
        _talk_headers(frame), "of TED metadata (URL, description, keywords, id and title)"
    )


def _talk_headers(frame: pd.DataFrame) -> "pd.Series[bool]":
    opens_talk = frame.apply(lambda side: side.str.fullmatch(_TALK_URL)).any(axis="columns")
    in_header: pd.Series[bool] = opens_talk.rolling(_TALK_HEADER_LINES, min_periods=1).max() > 0
    return in_header
