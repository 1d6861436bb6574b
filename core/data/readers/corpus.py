"""A corpus from what the user typed: one of our names, or a file of their own."""

import hashlib
import os
from pathlib import Path

from ...errors import BabelscopeError
from ..corpora import ALIASES, CORPORA, Corpus, OwnFile
from .parallel import read_parallel
from .source import Source


def open_corpus(name_or_path: str) -> Corpus:
    name = name_or_path.strip().lower()
    if corpus := CORPORA.get(ALIASES.get(name, name)):
        return corpus
    if name_or_path != "-" and not os.path.lexists(name_or_path):
        raise BabelscopeError(
            f"'{name_or_path}' is neither a corpus nor a file. "
            f"Give a file's path, or one of: {', '.join(CORPORA)}."
        )
    return corpus_from(Source.open(name_or_path))


def corpus_from(source: Source) -> OwnFile:
    content = read_parallel(source)
    return OwnFile(
        name=source.name,
        title=Path(source.name).name,
        terms="Your own file.",
        digest=hashlib.sha256(source.content).hexdigest(),
        most_pairs=len(content.frame),
        content=content,
    )
