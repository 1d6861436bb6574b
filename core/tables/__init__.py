"""Users' files, read as tables or as messages, and written back."""

from .added_columns import making_way, renaming_notes, with_columns
from .columns import find_column
from .export import (
    FORMATS,
    check_output,
    check_writable,
    table_bytes,
    table_writer,
    write_file,
    write_table,
)
from .formats import read_table
from .labels import parse_labels
from .message_columns import MessageColumns, choose_columns, suggest_columns, unread_labels
from .messages import Messages, messages_in, read_messages, stream_messages
from .searching import Searchable
from .source import Source, is_being_read
from .table import Table
from .writers import excel_holds

__all__ = [
    "FORMATS",
    "MessageColumns",
    "Messages",
    "Searchable",
    "Source",
    "Table",
    "check_output",
    "check_writable",
    "choose_columns",
    "excel_holds",
    "find_column",
    "is_being_read",
    "making_way",
    "messages_in",
    "parse_labels",
    "read_messages",
    "read_table",
    "renaming_notes",
    "stream_messages",
    "suggest_columns",
    "table_bytes",
    "table_writer",
    "unread_labels",
    "with_columns",
    "write_file",
    "write_table",
]
