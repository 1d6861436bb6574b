"""Hindi and Russian in Latin letters, put back in their own scripts.

An encoder has met these languages almost only in those. It knows "नफरत", and not "nafrat".
Arabic stays as it is typed: its script leaves vowels out, so that nearly anything spells a word.
"""

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from ..texts import written
from .lexicon import LONGEST_WORD, Lexicon, is_target
from .markup import without_literals
from .reading import Disguise, Edit
from .words import word_list

_NO = {"hi": "नहीं", "ru": "нет"}  # a vocabulary without it lacks the language
_SENTENCE = regex.compile(r"[^.!?\n]+")
_WORD = regex.compile(r"(?=\d?\p{Latin})[\p{Latin}\d]++(?:'\p{Latin}*+)?")
_DOUBLE_CONSONANT = regex.compile(r"(.)(?!\1)([^aeiouy])\2")
_LONGEST_KEY = 4

# Costs, as in `Lexicon`.
_NEXT_CHOICE, _UNLIKELY, _DOUBLED = 0.6, 2.0, 1.0
_RARE = 11
_BORROWED = 2  # an English word in such a sentence
_OWN_WORD = 2.5  # how much rarer than its English twin a word may be, and still be the one meant
_EVIDENCE = 5


class _Word(NamedTuple):
    gain: float
    """How much likelier it is in this language than in any that is written in Latin letters."""
    spelling: str | None


def transliterated(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    """Sentence by sentence. English words stay, and so does abuse that is known as it is typed."""
    for sentence in _SENTENCE.finditer(without_literals(text)):
        found = list(_WORD.finditer(sentence.string, *sentence.span()))
        words = [word[0].lower() for word in found]
        if (language := _language_of(words)) and lexicon.knows(_NO[language]):
            for match, word in zip(found, words, strict=True):
                if (spelling := _read_as(language, word).spelling) and not is_target(word):
                    yield Edit(*match.span(), spelling, Disguise.TRANSLITERATION)


def _language_of(words: list[str]) -> str | None:
    rare = [word for word in words if _ordinary_cost(word) >= _RARE]
    gains = {
        language: sum(_read_as(language, word).gain for word in words)
        for language in _NO
        if any(_read_as(language, word).gain > 0 for word in rare)  # spares most sentences
    }
    best = max(gains, key=gains.__getitem__, default=None)
    return best if best and gains[best] >= _EVIDENCE else None


@lru_cache(maxsize=50_000)
def _ordinary_cost(word: str) -> float:
    return min(word_list("en").cost(word), word_list("others").cost(word), _unlisted_cost(word))


def _unlisted_cost(word: str) -> float:
    return min(10 + 1.5 * len(word), 22)


@lru_cache(maxsize=50_000)
def _read_as(language: str, word: str) -> _Word:
    cost, spelling = min(_spellings(language, word), default=(math.inf, None))
    english = word_list("en").cost(word)
    kept = min(word_list(language).cost(word), min(english, _unlisted_cost(word)) + _BORROWED)
    meant = cost < min(english + _OWN_WORD, _unlisted_cost(word))
    return _Word(_ordinary_cost(word) - min(cost, kept), spelling if meant else None)


def _spellings(language: str, word: str) -> Iterator[tuple[float, str]]:
    """The listed words that `word` may stand for, each after its cost."""
    if len(word) > LONGEST_WORD:
        return
    listed, choices = word_list(language), _choices(language)
    reached: list[dict[str, float]] = [{"": 0}, *({} for _ in word)]

    def extend(start: int, end: int, options: dict[str, float]) -> None:
        # "kh" is one letter far more often than two.
        split = _UNLIKELY * (0 < start < end and word[start - 1 : start + 1] in choices)
        for opening, cost in list(reached[start].items()):
            for letters, penalty in options.items():
                longer, total = opening + letters, cost + penalty + split
                if total < reached[end].get(longer, math.inf) and listed.begins_a_word(longer):
                    reached[end][longer] = total

    for end in range(1, len(word) + 1):
        for start in range(max(end - _LONGEST_KEY, 0), end):
            final = choices.get(word[start:] + "$") if end == len(word) else None
            extend(start, end, final or choices.get(word[start:end], {}))
        if _DOUBLE_CONSONANT.fullmatch(word, max(end - 3, 0), end):
            extend(end - 1, end, {"": _DOUBLED})
        extend(end, end, choices.get("", {}))
    yield from ((cost + listed.cost(spelt), spelt) for spelt, cost in reached[-1].items())


@cache
def _choices(language: str) -> dict[str, dict[str, float]]:
    """For each group of Latin letters, what it may stand for, with a penalty."""
    return {
        latin: {
            letters.strip("-"): _UNLIKELY * tier + _NEXT_CHOICE * rank
            for tier, group in enumerate(choices.split("/"))
            for rank, letters in enumerate(group.split())
        }
        for latin, choices in written("scripts")[language].items()
    }
