"""A file as a table, by its content where its name does not say, and a table as messages."""

import codecs
import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from ..arrays import Floats
from ..errors import BabelscopeError
from ..wording import counted, listed, quoted
from . import columns as column
from .chats import Chat, chat_in_csv, chat_in_json, chat_in_log, chat_table
from .records import json_documents, json_table, read_parquet
from .sheets import read_delimited, read_workbook
from .source import Source, check_limits
from .table import Table, empty

_DOCUMENT = r"(?i)\s*<(?:!doctype html|html[\s>]|\?xml\s)|\{\\rtf|%PDF-|\s*```\w*[\r\n]"
_SERIALISED = r"""(?s)\[?\s*\{\s*["'][^\n]*["']\s*:.*[}\]]|\[\s*["'].*["'}]\s*\]"""
_NAME_LISTS = ("users.json", "index.json")
_NO_HTML = "If it is a chat, export it again as JSON."


def read_table(source: Source, expected: Collection[str] = ()) -> Table:
    """Any file, with its cells as typed.

    Args:
        source: The file.
        expected: Headers that the user has named. They settle the header row and the sheet.
    """
    check_limits(source.name, size=len(source.content))
    file = source.gunzipped()
    about = ("readme", "license", "licence")
    members = [name for name in file.members if PurePosixPath(name).stem.lower() not in about]
    if file.is_workbook or not file.members:
        table = _read(file, expected)
    elif len(members) == 1:
        table = _read(next(file.unzipped(members)), expected)
    else:
        table = _read_chats(file, members)
    return table.within_limits(source.name)


def _read(source: Source, expected: Collection[str]) -> Table:
    name, content, extension, notes = source.name, source.content, source.extension, list[str]()
    if source.is_workbook:
        return read_workbook(source, expected)
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or extension == "parquet"):
        return read_parquet(source)
    if extension == "txt" and content.startswith(codecs.BOM_UTF16_LE):
        extension = ""  # Excel's "Unicode Text" is a TSV
    source = source.in_utf8(notes)
    if not (source.head.strip() or any(map(str.strip, source.lines()))):
        raise empty(name)
    if source.extension != "txt" and re.match(_DOCUMENT, source.head):
        raise BabelscopeError(
            f"{name} is a web page or a document, since it starts with {quoted(source.head, 15)}. "
            f"Save the table alone, as CSV or .xlsx. {_NO_HTML}"
        )
    if extension not in ("csv", "tsv") and (chat := chat_in_log(source)):
        return chat_table(name, [chat]).after(notes)
    documents = json_documents(source)
    plain = None if documents else read_delimited(source, extension, expected)
    if chat := chat_in_csv(plain.frame) if plain else chat_in_json(documents):
        table = chat_table(name, [chat])
        # Naming one of the export's own fields, such as `selftext`, reads it as it stands.
        if all(column.find_column(table.frame, [header]) for header in expected):
            return table.after(notes)
    return (plain or json_table(name, documents)).after(notes)


def _read_chats(source: Source, members: list[str]) -> Table:
    """All the chats in a zip. People attach all sorts of files to them."""
    texts = sorted(name for name in members if name.lower().endswith((".json", ".txt", ".csv")))
    lists = [name for name in texts if PurePosixPath(name).name in _NAME_LISTS]
    texts = [name for name in texts if name not in lists]
    names, chats, notes, unread = _names_in(source.unzipped(lists)), [], list[str](), []
    for name, member in zip(texts, source.unzipped(texts), strict=True):
        folder = PurePosixPath(name).parent.name
        try:
            if chat := _chat_in(member.in_utf8(notes), names.get(folder, folder), names):
                chats.append(chat)
            else:
                unread.append(name)
        except BabelscopeError as error:
            notes.append(f"Left out a file. {error}")
    if not chats:
        advice = _NO_HTML if any(name.endswith(".html") for name in members) else "".join(notes[:1])
        raise BabelscopeError(
            f"{source.name} is a zip archive or a document, with {listed(members) or 'no table'} "
            f"in it. Give one table, such as a CSV or Excel file. {advice}".strip()
        )
    notes += [f"Found no chat in {listed(unread)}."] if unread else []
    table = chat_table(source.name, chats)
    return replace(table, notes=(*table.notes, *dict.fromkeys(notes)))


def _chat_in(source: Source, channel: str, names: dict[str, str]) -> Chat | None:
    if source.extension == "csv":
        return chat_in_csv(read_delimited(source, "csv").frame, channel)
    return chat_in_json(json_documents(source), channel, names) or chat_in_log(source)


def _names_in(lists: Iterator[Source]) -> dict[str, str]:
    """What ids stand for: people in Slack's users.json, and folders in Discord's index.json."""
    names: dict[str, Any] = {}
    for source in lists:
        match json_documents(source.in_utf8([])):
            case [list(users)]:
                people = [user for user in users if isinstance(user, dict)]
                names |= {str(p.get("id")): p.get("real_name") or p.get("name") for p in people}
            case [dict(channels)]:
                names |= channels | {f"c{key}": name for key, name in channels.items()}
    return {key: name for key, name in names.items() if isinstance(name, str)}


# Messages


@dataclass(frozen=True)
class MessageColumns:
    text: str
    label: str | None = None
    language: str | None = None

    def describe(self) -> str:
        parts = {"messages": self.text, "labels": self.label, "languages": self.language}
        return ", ".join(f"{what} from {quoted(name)}" for what, name in parts.items() if name)


@dataclass(frozen=True)
class Messages:
    table: Table
    texts: list[str]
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


def read_messages(
    source: Source,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    language_column: str | None = None,
    labelled: bool = False,
) -> Messages:
    """A file's messages. A column that is not named is found by its header.

    Args:
        source: The file.
        text_column: The header of the messages.
        label_column: The header of their labels.
        language_column: The header of their languages.
        labelled: Whether to read labels.
    """
    asked = text_column, label_column, language_column
    table = read_table(source, [header for header in asked if header is not None])
    return find_messages(source, table, *asked, labelled)


def find_messages(
    source: Source,
    table: Table,
    text: str | None,
    label: str | None,
    language: str | None,
    labelled: bool,
) -> Messages:
    """For a table that has been read already."""
    columns, notes = choose_columns(source.name, table.frame, text, label, language, labelled)
    return messages_in(source, replace(table, notes=(*table.notes, *notes)), columns)


def messages_in(source: Source, table: Table, columns: MessageColumns) -> Messages:
    """For one whose columns have been chosen, too."""
    name, frame, labels, languages = source.name, table.frame, None, None
    check_texts(name, table, columns.text, argument="text_column")
    notes = [f"Read {counted(len(frame), 'row')} of {name}: {columns.describe()}.", *table.notes]
    if columns.label:
        labels = column.parse_labels(name, frame[columns.label])
        if column.are_shares(frame[columns.label]):
            notes.append(f"The labels are shares, and count as rude from {column.RUDE_FROM}.")
    if columns.language:
        languages, unknown = column.language_codes(frame[columns.language])
        notes += unknown
    fingerprint = hashlib.sha256(f"{source.digest} {columns}".encode()).hexdigest()
    texts = frame[columns.text].tolist()
    return Messages(table, texts, labels, languages, tuple(notes), columns, name, fingerprint)


def check_texts(name: str, table: Table, header: str, argument: str) -> None:
    """Refuses lists and objects, whose brackets and keys would be scored with the words."""
    top = table.frame[header].head(20).str.slice(0, 10_000)
    if header in table.nested or (len(top) > 1 and all(re.fullmatch(_SERIALISED, c) for c in top)):
        raise BabelscopeError(
            f"Data row {table.nested.get(header, 0) + 1:,} of {name} has a list or an object in "
            f"'{header}', and not a message. Give each message a row of its own, or choose from "
            f"{column.column_names(table.frame)}.",
            argument=argument,
        )


def choose_columns(
    name: str,
    frame: pd.DataFrame,
    text: str | None = None,
    label: str | None = None,
    language: str | None = None,
    labelled: bool = False,
) -> tuple[MessageColumns, list[str]]:
    """The columns asked for, else those with familiar headers; and notes on any close call."""
    notes = []

    def choose(role: str, asked: str | None, usual: list[str]) -> str:
        headers = usual if asked is None else [column.find_column(frame, [asked])]
        if not headers or headers[0] is None:
            missing = f"obvious {role} column" if asked is None else f"column '{asked}'"
            raise BabelscopeError(
                f"There is no {missing} in {name}. Choose from {column.column_names(frame)}.",
                argument=f"{role}_column",
            )
        if headers[1:]:
            notes.append(f"Took the {role} from the column '{headers[0]}', not '{headers[1]}'.")
        return headers[0]

    texts = [*frame] if frame.shape[1] == 1 else column.matching_columns(frame, column.TEXT_NAMES)
    languages = column.stated_language_columns(frame)
    columns = MessageColumns(
        choose("text", text, texts),
        choose("label", label, column.label_columns(frame)) if labelled else None,
        choose("language", language, languages) if language is not None or languages else None,
    )
    return columns, notes


def suggest_columns(frame: pd.DataFrame) -> MessageColumns:
    """A guess that never fails, for a page that shows it and lets the user change it."""

    def are_labels(header: str) -> bool:
        meanings = list(map(column.label_meaning, frame[header].unique()))
        return None not in meanings and any(m is not None and m >= 0 for m in meanings)

    texts = column.matching_columns(frame, column.TEXT_NAMES)
    wordiest = max(frame.columns, key=lambda header: frame[header].head(1000).str.len().sum())
    return MessageColumns(
        next(iter(texts), wordiest),
        next(filter(are_labels, column.label_columns(frame)), None),
        next(iter(column.stated_language_columns(frame)), None),
    )
