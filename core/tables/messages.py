"""A file of messages: which columns hold them, their labels and their languages."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ..arrays import Floats
from ..errors import BabelscopeError
from ..wording import counted, quoted
from .columns import (
    LABEL_NAMES,
    RUDE_FROM,
    TEXT_NAMES,
    column_names,
    find_column,
    label_meaning,
    language_codes,
    matching_columns,
    parse_labels,
    stated_language_columns,
)
from .output import check_write_back
from .reading import read_table
from .source import Source
from .table import Table

CHUNK_ROWS = 1000
_SERIALISED = re.compile(
    r"""\[?\s*\{\s*["'][^\n]*["']\s*:.*[}\]]|\[\s*["'].*["'}]\s*\]""", re.DOTALL
)


@dataclass(frozen=True)
class MessageColumns:
    text: str
    label: str | None = None
    language: str | None = None

    def describe(self) -> str:
        parts = {"messages": self.text, "labels": self.label, "languages": self.language}
        return ", ".join(
            f"{what} from {quoted(header)}" for what, header in parts.items() if header
        )


@dataclass(frozen=True)
class Messages:
    table: Table
    """Its index counts rows from 0 at the top of the file, in a chunk too."""
    texts: list[str]
    """One for each row of the table."""
    labels: Floats | None
    """1 for rude, 0 for harmless and NaN for an empty label. None unless asked for."""
    languages: list[str] | None
    """Codes, with `und` for an unknown language. None if the file has no such column."""
    notes: tuple[str, ...]
    """What was read from which column, then what was dropped or guessed."""
    columns: MessageColumns
    name: str
    fingerprint: str
    """Changes with the file's content and with the choice of columns."""
    rows_in_file: int


def read_messages(
    source: Source,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    language_column: str | None = None,
    labelled: bool = False,
) -> Messages:
    """A column that is not named is found by its header. Labels are read only if `labelled`."""
    named = text_column, label_column, language_column
    table = read_table(source, [header for header in named if header is not None])
    columns, notes = choose_columns(source.name, table.frame, *named, labelled)
    return messages_in(source, replace(table, notes=(*table.notes, *notes)), columns)


def stream_messages(
    source: Source,
    *,
    text_column: str | None = None,
    language_column: str | None = None,
    output: Path | None = None,
) -> Iterator[Messages]:
    """`read_messages` in one or more chunks, of which the first has the notes.

    This call raises any fault before work starts: in the file, or in writing its rows to `output`.
    """
    whole = read_messages(source, text_column=text_column, language_column=language_column)
    check_write_back(source, whole.table, output)

    def chunk(start: int) -> Messages:
        rows = slice(start, start + CHUNK_ROWS)
        return replace(
            whole,
            table=replace(whole.table, frame=whole.table.frame.iloc[rows]),
            texts=whole.texts[rows],
            languages=whole.languages and whole.languages[rows],
            notes=() if start else whole.notes,
        )

    return map(chunk, range(0, len(whole.texts) or 1, CHUNK_ROWS))


def messages_in(source: Source, table: Table, columns: MessageColumns) -> Messages:
    """For a table that has been read already, and whose columns have been chosen."""
    name, frame = source.name, table.frame
    check_texts(name, table, columns.text, argument="text_column")
    notes = [f"Read {counted(len(frame), 'row')} of {name}: {columns.describe()}.", *table.notes]
    labels, languages = None, None
    if columns.label:
        labels = parse_labels(name, frame[columns.label])
        if _are_shares(frame[columns.label]):
            notes.append(f"The labels are shares, and count as rude from {RUDE_FROM}.")
    if columns.language:
        languages, unknown = language_codes(frame[columns.language])
        notes += unknown
    fingerprint = hashlib.sha256(f"{source.digest} {columns}".encode()).hexdigest()
    texts = frame[columns.text].tolist()
    return Messages(
        table, texts, labels, languages, tuple(notes), columns, name, fingerprint, len(frame)
    )


def check_texts(name: str, table: Table, header: str, argument: str) -> None:
    """Refuses lists and objects, whose brackets and keys would be scored with the words."""
    top = table.frame[header].head(20).str.slice(0, 10_000)
    is_serialised = len(top) > 1 and all(map(_SERIALISED.fullmatch, top))
    if header in table.nested or is_serialised:
        raise BabelscopeError(
            f"Data row {table.nested.get(header, 0) + 1:,} of {name} has a list or an object in "
            f"'{header}', and not a message. Give each message a row of its own, or choose from "
            f"{column_names(table.frame)}.",
            argument=argument,
        )


def choose_columns(
    name: str,
    frame: pd.DataFrame,
    text: str | None,
    label: str | None,
    language: str | None,
    labelled: bool,
) -> tuple[MessageColumns, list[str]]:
    """The columns asked for, else those with familiar headers; and notes on any close call."""
    notes = []

    def choose(role: str, asked: str | None, usual: list[str]) -> str:
        headers = usual if asked is None else [find_column(frame, [asked])]
        if not headers or headers[0] is None:
            missing = f"obvious {role} column" if asked is None else f"column '{asked}'"
            raise BabelscopeError(
                f"There is no {missing} in {name}. Choose from {column_names(frame)}.",
                argument=f"{role}_column",
            )
        if rival := headers[1:] and headers[1]:
            notes.append(f"Took the {role} from the column '{headers[0]}', not '{rival}'.")
        return headers[0]

    texts = list(frame.columns) if len(frame.columns) == 1 else matching_columns(frame, TEXT_NAMES)
    languages = stated_language_columns(frame)
    columns = MessageColumns(
        choose("text", text, texts),
        choose("label", label, _label_columns(frame)) if labelled else None,
        choose("language", language, languages) if language is not None or languages else None,
    )
    return columns, notes


def suggest_columns(frame: pd.DataFrame) -> MessageColumns:
    """A guess that never fails, for a page that shows it and lets the user change it."""
    texts = matching_columns(frame, TEXT_NAMES) or sorted(
        frame.columns, key=lambda header: -frame[header].head(1000).str.len().sum()
    )
    labels = (header for header in _label_columns(frame) if _are_labels(frame[header]))
    return MessageColumns(
        texts[0], next(labels, None), next(iter(stated_language_columns(frame)), None)
    )


def unread_labels(name: str, frame: pd.DataFrame) -> list[str]:
    """Why the column that is named like labels could not be suggested, if there is one."""
    for header in _label_columns(frame)[:1]:
        try:
            parse_labels(name, frame[header])
        except BabelscopeError as error:
            return [f"Read no labels. {error}"]
    return []


def _label_columns(frame: pd.DataFrame) -> list[str]:
    """Verdicts before shares. Beside `flagged`, `toxicity` is a detector's score and no label."""
    ours = "toxicity" if "flagged" in frame else None
    headers = [header for header in matching_columns(frame, LABEL_NAMES) if header != ours]
    shares = [header for header in headers if _are_shares(frame[header])]
    return [header for header in headers if header not in shares] + shares


def _are_labels(cells: "pd.Series[str]") -> bool:
    meanings = list(map(label_meaning, cells.unique()))
    return None not in meanings and any(m is not None and m >= 0 for m in meanings)


def _are_shares(cells: "pd.Series[str]") -> bool:
    return any(0 < (label_meaning(value) or 0) < 1 for value in cells.unique())
