"""The words that people have a reason to disguise. They choose between readings, never a score."""

from collections import defaultdict
from collections.abc import Iterator

import regex

from ..texts import written
from .scripts import folded, is_unspaced, unaccented

_LISTED = " ".join(written("targets").values()).split()
TARGETS = frozenset(_LISTED)
OPENINGS = frozenset(word[:end] for word in TARGETS for end in range(1, len(word) + 1))
MASKS = "*#%"

_STEM, _ENDING = 5, 3  # a word this long may take an ending this long
_HANGUL = regex.compile(r"\p{Hangul}{2}")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_REPEATS = regex.compile(r"(.)\1+")
UNSPACED_TARGET = regex.compile(r"\L<words>", words=sorted(filter(is_unspaced, TARGETS)))


def is_target(word: str) -> bool:
    word = folded(word)
    shortest = max(2 if _HANGUL.match(word) else _STEM, len(word) - _ENDING)
    return word in TARGETS or any(word[:end] in TARGETS for end in range(shortest, len(word)))


def has_target(text: str) -> bool:
    return any(map(is_target, _WORD.findall(text))) or bool(UNSPACED_TARGET.search(text))


def resembles_target(word: str) -> bool:
    """Whether it is one but for accents, doubled letters, or l for i."""
    return _outline(word) in _OUTLINES


def targets_behind(masked: str) -> Iterator[str]:
    """Those that `f*ck` may stand for, English ones first."""
    masked = folded(masked)
    for word in _BY_SHAPE.get((masked[0], len(masked)), ()):
        if all(shown in (letter, *MASKS) for shown, letter in zip(masked, word, strict=True)):
            yield word


def _outline(word: str) -> str:
    return _REPEATS.sub(r"\1", unaccented(folded(word)).replace("l", "i"))


_OUTLINES = frozenset(map(_outline, TARGETS))
_BY_SHAPE = defaultdict(list)
for _word in _LISTED:
    _BY_SHAPE[_word[0], len(_word)].append(_word)
