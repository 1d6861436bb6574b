"""Users' files, read as tables or as messages, and written back.

Bytes (`source`) become rows (`sheets`, `rows`), records (`records`) or a chat (`chats`), and then
a `Table` of text. `reading` picks the way, and finds the messages by their headers (`columns`).
"""

from .columns import find_column, parse_labels, unread_labels
from .reading import (
    MessageColumns,
    Messages,
    check_texts,
    choose_columns,
    find_messages,
    messages_in,
    read_messages,
    read_table,
    suggest_columns,
)
from .source import Source, check_limits
from .table import Searchable, Table, making_way, renaming_notes, with_columns
from .writing import (
    FORMATS,
    check_output,
    check_writable,
    check_write_back,
    excel_holds,
    table_bytes,
    write_chunks,
    write_file,
    write_table,
)

__all__ = [
    "FORMATS",
    "MessageColumns",
    "Messages",
    "Searchable",
    "Source",
    "Table",
    "check_limits",
    "check_output",
    "check_texts",
    "check_writable",
    "check_write_back",
    "choose_columns",
    "excel_holds",
    "find_column",
    "find_messages",
    "making_way",
    "messages_in",
    "parse_labels",
    "read_messages",
    "read_table",
    "renaming_notes",
    "suggest_columns",
    "table_bytes",
    "unread_labels",
    "with_columns",
    "write_chunks",
    "write_file",
    "write_table",
]
