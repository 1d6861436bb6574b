"""Hindi, Russian and Arabic in Latin letters, put back in their own scripts.

An encoder has met these languages almost only in those. It knows "नफरत", and not "nafrat".
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from ..texts import written
from .lexicon import LONGEST_WORD, MOTIVE, Lexicon, is_target
from .markup import without_literals
from .reading import Disguise, Edit
from .words import word_list

_NO = {"hi": "नहीं", "ru": "нет", "ar": "لا"}  # a vocabulary without it lacks the language
_SENTENCE = regex.compile(r"[^.!?\n]+")
_WORD = regex.compile(  # an apostrophe may be a soft sign
    r"(?<![\p{Latin}\p{M}\d:;])(?=\d?\p{Latin})[\p{Latin}\d]++"
    r"(?:['’]\p{Latin}++)?(?:(?<=[dhlnrstz])['’])?"
)
_ONE_SOUND = regex.compile("[bcdgjkpstz]h|aa|ee|oo|a[iu]|[jy][aeou]")
_DOUBLE_CONSONANT = regex.compile(r"(.)(?!\1)([^aeiouy])\2")
_ARABIZI = regex.compile(r"(?=.{4})[a-z]*+[23579][a-z][a-z23579]*+")
_LONGEST_KEY = 4

# Costs, as in `Lexicon`.
_NEXT_CHOICE, _UNLIKELY, _DOUBLED, _SPLIT = 0.6, 2.0, 1.0, 5.0
_RARE = 11
_BORROWED = 2  # an English word in such a sentence
_OWN_WORD = 2.5  # how much rarer than its English twin a word may be, and still be the one meant
_IN_DOUBT = 3
_EVIDENCE = 5


class _Word(NamedTuple):
    gain: float
    """How much likelier it is in this language than in any that is written in Latin letters."""
    spelling: str
    """Empty if it stays as it was typed."""


def transliterated(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    """Sentence by sentence. Abuse that is known as it is typed stays, and most English words."""
    for sentence in _SENTENCE.finditer(without_literals(text)):
        typed = list(_WORD.finditer(sentence.string, *sentence.span()))
        words = [word[0].lower().replace("’", "'") for word in typed]
        readings = {language: _read_as(language, words) for language in _NO}
        gains = {language: sum(word.gain for word in read) for language, read in readings.items()}
        language = max(gains, key=gains.__getitem__)
        if gains[language] >= _EVIDENCE and lexicon.knows(_NO[language]):
            for word, (_, spelling) in zip(typed, readings[language], strict=True):
                if spelling:
                    yield Edit(*word.span(), spelling, Disguise.TRANSLITERATION)


def _read_as(language: str, words: list[str]) -> list[_Word]:
    """Nothing unless a rare word speaks for the language, which spares most sentences the work."""
    telling = filter(_is_arabizi, words) if language == "ar" else words
    rare = {word: _word_in(language, word) for word in telling if _ordinary_cost(word) >= _RARE}
    if not any(word.gain > 0 for word in rare.values()):
        return []
    return [rare.get(word) or _word_in(language, word) for word in words]


def _is_arabizi(word: str) -> bool:
    """By its digits, or as listed. Arabic leaves vowels out, so nearly anything spells a word."""
    return bool(_ARABIZI.fullmatch(word)) or word_list("ar").cost(word) < math.inf


def _ordinary_cost(word: str) -> float:
    return min(word_list("en").cost(word), word_list("others").cost(word), _unlisted_cost(word))


def _unlisted_cost(word: str) -> float:
    return min(10 + 1.5 * len(word), 22)


def _word_in(language: str, word: str) -> _Word:
    spellings = list(_spellings(language, word))
    cost, spelling = min(spellings, default=(math.inf, ""))
    english = word_list("en").cost(word)
    kept = min(word_list(language).cost(word), min(english, _unlisted_cost(word)) + _BORROWED)
    meant = cost < min(english + _OWN_WORD, _unlisted_cost(word))
    # "chod" is "leave" or an obscenity, which the model can tell from the words around it.
    abusive = {is_target(other) for dearer, other in spellings if dearer < cost + _IN_DOUBT}
    safe = len(abusive) == 1 and not is_target(word)
    ordinary = _ordinary_cost(word)
    gain = ordinary - min(cost, kept) + MOTIVE * (ordinary >= _RARE and is_target(spelling))
    return _Word(gain, spelling if meant and safe else "")


def _spellings(language: str, word: str) -> Iterator[tuple[float, str]]:
    """The listed words that `word` may stand for, each after its cost."""
    if len(word) > LONGEST_WORD:
        return
    listed, choices = word_list(language), _choices(language)
    reached: list[dict[str, float]] = [{"": 0}, *({} for _ in word)]

    def extend(start: int, end: int, options: dict[str, float]) -> None:
        cut = word[start - 1 : start + 1] if 0 < start < end else ""
        split = _SPLIT if cut in choices and _ONE_SOUND.fullmatch(cut) else 0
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
