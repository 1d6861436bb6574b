"""What people call their columns."""

import re
from collections.abc import Collection, Iterable
from itertools import islice

import pandas as pd

from ..languages import find_language

# Each list has the likeliest name first.
TEXT_NAMES = (
    *("text", "message", "comment_text", "comment", "message_text", "body", "content"),
    *("sentence", "tweet", "tweet_text", "full_text", "post", "review", "msg", "utterance"),
    *("texte", "texto", "testo", "tekst", "текст", "nachricht", "mensaje", "сообщение"),
    *("texts", "messages", "comments", "sentences", "tweets", "posts", "reviews"),
)
LABEL_NAMES = (
    *("label", "toxic", "is_toxic", "rude", "is_rude", "labels"),
    *("offensive", "abusive", "toxicity", "class", "target"),
)
LANGUAGE_NAMES = ("lang", "language", "lang_code", "language_code", "locale")
ID_NAMES = ("pair_id", "translation_id", "group_id", "sentence_id", "id", "key")


def find_column(frame: pd.DataFrame, names: Iterable[str]) -> str | None:
    """The header, as typed, of the first of `names` that the frame has in any case or spacing."""
    headers = list(frame.columns)
    for name in names:
        if name in headers:
            return name
        for header in headers:
            if bare(header) == bare(name):
                return header
    return None


def matching_columns(frame: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """Every header that is one of `names`, likeliest first. Failing any, nested fields that are."""
    ranks = {bare(name): rank for rank, name in enumerate(names)}
    for spellings in (frame.columns, [header.rpartition(".")[2] for header in frame.columns]):
        found = {
            header: (ranks[bare(spelling)], header != bare(header))
            for header, spelling in zip(frame.columns, spellings, strict=True)
            if bare(spelling) in ranks
        }
        if found:
            return sorted(found, key=found.__getitem__)
    return []


def bare(name: str) -> str:
    return re.sub(r"[\s_.\-]+", "", name).casefold()


_ENGLISH = ("en", "eng", "English")
_FAMILIAR = set(map(bare, (*TEXT_NAMES, *LABEL_NAMES, *LANGUAGE_NAMES, *ID_NAMES, *_ENGLISH)))


def count_familiar(cells: Collection[str]) -> int:
    """How many of the usual column names are among these cells: the mark of a header."""
    short = [name for cell in islice(cells, 100) if 0 < len(name := cell.strip()) <= 40]
    if familiar := len(_FAMILIAR.intersection(map(bare, short))):
        return familiar
    if any(cell.startswith(" ") for cell in islice(cells, 100)):
        return 0  # "Hi, Maria" is a sentence, though both words name languages
    # Most words of three letters are the code of some language, and a lone `hi` is no Hindi.
    languages = {find_language(name) for name in short if len(name) != 3} - {None}
    return len(languages) if len(languages) > max(1, len(cells) / 2) else 0
