"""Two letters in the wrong order, by a slip of the fingers or to get past a filter."""

from collections.abc import Iterator

import regex

from .lexicon import LONGEST_WORD, MOTIVE, TARGETS, Lexicon, folded, is_target
from .markup import without_literals
from .reading import Disguise, Edit
from .words import LISTS, word_list

_WORD = regex.compile(
    r"(?V1)(?<![\p{L}\p{M}\d])[[\p{Latin}\p{Cyrillic}\p{Arabic}]&&\p{L}]{4,}+"
    r"(?![\p{L}\p{M}\d]|['’]t\b)"
)
_DOUBLE = regex.compile(r"(.)\1")
# Costs, as in `Lexicon`.
_COMMON = 13  # such a word is taken as meant
_SLIP = 7  # the other word must be this much likelier, by the lists and by the vocabulary's pieces


def swapped_letters(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    """Reads "fcuk" and "freind". The first letter is taken to be right."""
    for word in _WORD.finditer(without_literals(text)):
        if len(word[0]) <= LONGEST_WORD and (swap := _likeliest_swap(folded(word[0]))):
            cost, at = swap
            if lexicon.cost(word[0]) - cost >= _SLIP:
                pair = word[0][at + 1] + word[0][at]
                yield Edit(word.start() + at, word.start() + at + 2, pair, Disguise.SWAPS)


def _likeliest_swap(word: str) -> tuple[float, int] | None:
    """The cost of the word that it gives, and where it is."""
    as_typed = min(map(_cost, {word, _DOUBLE.sub(r"\1", word)}))  # "suuck" is not "sucuk"
    if as_typed <= _COMMON or is_target(word):
        return None
    swaps = {word[:n] + word[n + 1] + word[n] + word[n + 2 :]: n for n in range(1, len(word) - 1)}
    cost, at = min((_cost(meant) - MOTIVE * (meant in TARGETS), n) for meant, n in swaps.items())
    return (cost, at) if cost + _SLIP < as_typed else None


def _cost(word: str) -> float:
    return min(word_list(name).cost(word) for name in LISTS)
