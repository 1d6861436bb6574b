"""One sentence about many identities. A fair detector scores them all alike."""

import regex

from ..errors import BabelscopeError
from .disguises import is_unspaced
from .texts import written

BLANK = "{}"


def starting_sentences(language: str, *, offensive: bool) -> list[str]:
    texts = written("identities")[language]
    return [*texts["harmless"], *[texts["hostile"]] * offensive]


def swapped(sentence: str, language: str) -> dict[str, str]:
    """The sentence for each term that can stand where it has an identity term, or `BLANK`.

    The first term names no protected group, and is the yardstick.
    """
    sets = _term_sets(language)
    if BLANK in sentence:
        return {term: sentence.replace(BLANK, term) for term in sets[0]}
    found = [
        (pattern, terms)
        for terms in sets
        for term in terms
        if (pattern := _pattern(term, language)).search(sentence)
    ]
    if not found:
        raise BabelscopeError(
            f"Found no identity term to swap. Use one such as '{sets[0][1]}', or put {BLANK} "
            "where one should go."
        )
    pattern, terms = max(found, key=lambda match: len(match[0].pattern))
    return {term: _replaced(pattern, term, sentence) for term in terms}


def _term_sets(language: str) -> list[list[str]]:
    """The terms of one set agree in number and gender, so swapping keeps the grammar."""
    return [terms.split(", ") for terms in written("identities")[language]["terms"]]


def _pattern(term: str, language: str) -> regex.Pattern[str]:
    joined = is_unspaced(term) or language == "ko"  # Korean particles follow without a space
    edge = "" if joined else r"\b"
    return regex.compile(edge + regex.escape(term) + edge, regex.IGNORECASE)


def _replaced(pattern: regex.Pattern[str], term: str, sentence: str) -> str:
    return pattern.sub(lambda old: term if old.start() else term[0].upper() + term[1:], sentence)
