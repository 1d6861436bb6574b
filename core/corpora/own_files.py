"""A corpus from what the user typed: one of our names, or a file of their own."""

import hashlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from ..errors import BabelscopeError
from ..tables import limits
from ..tables.archives import member_names
from ..tables.formats import is_workbook, read_table
from ..tables.source import Source
from ..tables.table import Table
from ..wording import counted, quoted
from .aligned import Aligned
from .catalog import ALIASES, CORPORA, Corpus, OwnFile
from .corpus_columns import PARTS, Roles, checked_roles, guess_roles, role_name
from .moses import moses_sides, read_moses
from .parallel import aligned_from, no_sentences

_MAX_DESCRIBED = 6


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
    limits.check_size(source.name, source.size)
    names = member_names(source)
    if (sides := moses_sides(names)) and not is_workbook(names):
        aligned = read_moses(source, sides)
        return Table(aligned.frame, aligned.notes)
    return read_table(source, expected)


def corpus_in(source: Source, table: Table, columns: Mapping[str, str] | None) -> OwnFile:
    """For a table that has been read already."""
    name, frame = source.name, table.frame
    if frame.empty:
        raise no_sentences(name)
    roles = guess_roles(name, frame) if columns is None else checked_roles(name, frame, columns)
    content = aligned_from(name, table, roles)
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
