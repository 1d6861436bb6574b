"""Users' files, read as tables or as messages, and written back."""

from .columns import find_column
from .formats import read_table
from .messages import Messages, read_messages, stream_messages
from .source import Source
from .table import Table

__all__ = [
    "Messages",
    "Source",
    "Table",
    "find_column",
    "read_messages",
    "read_table",
    "stream_messages",
]
