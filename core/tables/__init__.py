"""Users' files, read as tables or as messages, and written back."""

from .columns import find_column, parse_labels
from .messages import (
    MessageColumns,
    Messages,
    choose_columns,
    messages_in,
    read_messages,
    stream_messages,
    suggest_columns,
    unread_labels,
)
from .output import check_output, check_writable, table_writer, write_file, write_table
from .reading import read_table
from .searching import Searchable
from .source import Source
from .table import Table, making_way, renaming_notes, with_columns
from .writers import FORMATS, excel_holds, table_bytes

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
