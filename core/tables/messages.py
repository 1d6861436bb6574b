"""A file of messages, with their labels and languages where it has them."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from ..arrays import Floats
from ..wording import counted
from .formats import read_table, stream_table
from .labels import parse_labels
from .language_cells import LanguageCells
from .message_columns import MessageColumns, choose_columns
from .source import Source
from .table import Table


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
    table = read_table(source, _named(text_column, label_column, language_column))
    columns, notes = choose_columns(
        source.name, table.frame, text_column, label_column, language_column, labelled
    )
    return messages_in(source, replace(table, notes=(*table.notes, *notes)), columns)


def stream_messages(
    source: Source, *, text_column: str | None = None, language_column: str | None = None
) -> Iterator[Messages]:
    """The rows and notes of `read_messages`, in one or more chunks of up to 1,000 rows.

    The file is checked to its end first, so a fault in it is raised by this call, before any work.
    """
    count, tables = stream_table(source, _named(text_column, language_column))
    first = next(tables)
    columns, notes = choose_columns(
        source.name, first.frame, text_column, None, language_column, labelled=False
    )
    first = replace(first, notes=(*first.notes, *notes))
    return _chunks(source, chain([first], tables), columns, count)


def messages_in(source: Source, table: Table, columns: MessageColumns) -> Messages:
    """For a table that has been read already, and whose columns have been chosen."""
    [messages] = _chunks(source, [table], columns, len(table.frame))
    return messages


def _named(*headers: str | None) -> list[str]:
    return [header for header in headers if header is not None]


def _chunks(
    source: Source, tables: Iterable[Table], columns: MessageColumns, count: int
) -> Iterator[Messages]:
    fingerprint = hashlib.sha256(f"{source.digest} {columns}".encode()).hexdigest()
    notes = [f"Read {counted(count, 'row')} of {source.name}: {columns.describe()}."]
    stated, done = LanguageCells(), 0
    for table in tables:
        frame = table.frame
        done += len(frame)
        notes += table.notes
        labels = parse_labels(source.name, frame[columns.label]) if columns.label else None
        languages = stated.codes(frame[columns.language].tolist()) if columns.language else None
        if done == count:
            notes += stated.notes()
        texts = frame[columns.text].tolist()
        yield Messages(
            table, texts, labels, languages, tuple(notes), columns, source.name, fingerprint, count
        )
        notes = []
