"""Users' files, read as tables, as messages or as parallel sentences."""

from .columns import find_column
from .corpus import corpus_from, open_corpus
from .formats import read_table
from .messages import Messages, read_messages
from .parallel import read_parallel
from .source import Source
from .table import Table

__all__ = [
    "Messages",
    "Source",
    "Table",
    "corpus_from",
    "find_column",
    "open_corpus",
    "read_messages",
    "read_parallel",
    "read_table",
]
