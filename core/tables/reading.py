"""Choosing the reader for a file, by its content where its name does not say."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from ..errors import BabelscopeError
from ..wording import listed
from . import limits
from .chat_logs import chat_in_log
from .chats import Chat, chat_in_csv, chat_in_json, chat_table
from .columns import find_column
from .delimited import read_delimited
from .records import is_json, json_table, parse_json, read_parquet
from .source import Source, Text, decode
from .table import Table, empty
from .workbooks import is_workbook, read_workbook

_MARKUP = re.compile(r"\s*<(?:!doctype html|html[\s>]|\?xml\s)|\{\\rtf", re.IGNORECASE)
_FENCE = re.compile(r"\s*```\w*[\r\n]")
_NAME_LISTS = ("users.json", "index.json")
_NO_HTML = "If it is a chat, export it again as JSON."


def read_table(source: Source, expected: Collection[str] = ()) -> Table:
    """`expected` are headers that the user has named. They settle the header and the sheet."""
    limits.check_size(source.name, len(source.content))
    table = _read(source.gunzipped(), expected)
    table.check_limits(source.name)
    return table


def _read(source: Source, expected: Collection[str], may_be_zip: bool = True) -> Table:
    content = source.content
    if is_workbook(source):
        return read_workbook(source, expected)
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or source.extension == "parquet"):
        return read_parquet(source)
    if may_be_zip and (names := source.member_names()):
        return _read_zip(source, names, expected)
    text = decode(source)
    return _read_text(text, expected).after(text.notes)


def _read_text(text: Text, expected: Collection[str]) -> Table:
    name = text.name
    if not (text.head.strip() or any(map(str.strip, text.lines()))):
        raise empty(name)
    if text.source.extension != "txt" and _MARKUP.match(text.head):
        raise BabelscopeError(
            f"{name} is a web page or a document. Save the table as CSV or .xlsx. {_NO_HTML}"
        )
    if text.source.extension != "txt" and _FENCE.match(text.head):
        raise BabelscopeError(
            f"{name} starts with a Markdown code fence. Delete the two lines of ```."
        )
    if text.source.extension not in ("csv", "tsv") and (chat := chat_in_log(text)):
        return chat_table(name, [chat])
    documents = parse_json(text) if is_json(text) else []
    if chat := chat_in_json(documents) if documents else chat_in_csv(text):
        table = chat_table(name, [chat])
        # Naming one of the export's own fields, such as `selftext`, reads it as it stands.
        if all(find_column(table.frame, [header]) for header in expected):
            return table
    return json_table(name, documents) if documents else read_delimited(text, expected)


def _read_zip(source: Source, names: list[str], expected: Collection[str]) -> Table:
    """The one table of a zip, beside any read-me or licence; or all the chats in it."""
    about = ("readme", "license", "licence")
    names = [name for name in names if PurePosixPath(name).stem.lower() not in about]
    if len(names) == 1:
        [member] = source.members(names)
        return _read(member, expected, may_be_zip=False)
    texts = sorted(name for name in names if name.lower().endswith((".json", ".txt", ".csv")))
    known, chats, notes = _names_in(source, texts), [], list[str]()
    unread = []
    for name, member in zip(texts, source.members(texts), strict=True):
        path = PurePosixPath(name)
        try:
            text = decode(member)
            chat = _chat_in(text, known.get(path.parent.name, path.parent.name), known)
        except BabelscopeError as error:  # people attach all sorts of files to a chat
            notes.append(f"Left out a file. {error}")
            continue
        if chat:
            chats.append(chat)
            notes += text.notes
        elif path.name not in _NAME_LISTS:
            unread.append(name)
    if not chats:
        advice = _NO_HTML if any(name.endswith(".html") for name in names) else " ".join(notes[:1])
        raise BabelscopeError(
            f"{source.name} is a zip archive or a document, with {listed(names) or 'no table'} in "
            f"it. Give one table, such as a CSV or Excel file. {advice}".strip()
        )
    table = chat_table(source.name, chats).after(dict.fromkeys(notes))
    left = [f"Found no chat in {listed(unread)}."] if unread else []
    return replace(table, notes=(*table.notes, *left))


def _chat_in(text: Text, channel: str, names: dict[str, str]) -> Chat | None:
    if is_json(text):
        return chat_in_json(parse_json(text), channel, names)
    return chat_in_log(text) or chat_in_csv(text, channel)


def _names_in(source: Source, members: list[str]) -> dict[str, str]:
    """What ids stand for: people in Slack's users.json, and folders in Discord's index.json."""
    lists = [name for name in members if PurePosixPath(name).name in _NAME_LISTS]
    names: dict[str, Any] = {}
    for member in source.members(lists):
        match parse_json(decode(member)):
            case [list(users)]:
                for user in (user for user in users if isinstance(user, dict)):
                    names[str(user.get("id"))] = user.get("real_name") or user.get("name")
            case [dict(channels)]:
                names |= channels | {f"c{key}": name for key, name in channels.items()}
    return {key: name for key, name in names.items() if isinstance(name, str)}
