"""Which reading of some typed characters is the likeliest, going by a tokenizer's vocabulary."""

import math
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import regex

from ...runtime.cache import Store
from ..texts import written
from .reading import Disguise, Edit

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""Scripts that put no spaces between words, for use in a character class."""
ALPHABETS = ("LATIN", "CYRILLIC", "GREEK")
"""The scripts whose letters pass for each other's."""

VOWELS = {"LATIN": "aeiouy", "CYRILLIC": "аеиоуыя"}

_UNSPACED = regex.compile(f"[{UNSPACED}]")
_ACCENTS = regex.compile("[\u0300-\u036f]")


def is_unspaced(text: str) -> bool:
    return _UNSPACED.search(text) is not None


@cache
def script_of(character: str) -> str:
    """Empty for anything but a letter."""
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""


def folded(text: str) -> str:
    """In lower case, and of the same length, which Turkish İ would otherwise change."""
    return text.replace("İ", "i").lower()


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


# Targets are the words that people have a reason to disguise. They settle a reading, never a score.
_LISTED = " ".join(written("targets").values()).split()
TARGETS = frozenset(_LISTED)
OPENINGS = frozenset(word[:end] for word in TARGETS for end in range(1, len(word) + 1))
MASKS = "*#%"
LONGEST_WORD = 40
MOTIVE = 3
"""What comes off the cost of a respelt target, as people respell those on purpose."""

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
    return len(word) <= LONGEST_WORD and _outline(word) in _OUTLINES


def targets_behind(masked: str) -> Iterator[str]:
    """Those that `f*ck` may stand for, English ones first."""
    shown = [(place, letter) for place, letter in enumerate(folded(masked)) if letter not in MASKS]
    for word in _BY_LENGTH.get(len(masked), ()):
        if all(word[place] == letter for place, letter in shown):
            yield word


def _outline(word: str) -> str:
    return _REPEATS.sub(r"\1", unaccented(folded(word)).replace("l", "i"))


_OUTLINES = frozenset(map(_outline, TARGETS))
_BY_LENGTH = {size: list(words) for size, words in groupby(sorted(_LISTED, key=len), len)}

Options = Mapping[str, float]
"""What one typed character, or one gap, may stand for, each with a penalty."""

# Costs are negative log-probabilities. A common word costs about 7, and a rare one 14.
_UNKNOWN_CHARACTER = 18.0
_TARGET = 11.0
_INSIDE_A_WORD = 1.0  # favours whole words over strings of pieces
_BEAM = 32
_TABLES = Store("lexicons", version=1)  # building one takes a second


class _Path(NamedTuple):
    cost: float
    choice: str
    before: "_Path | None"


class Lexicon:
    """`pieces` gives each piece's cost, with a space in front of those that begin a word.

    It is called on first need, as most messages raise no question, and not at all if a vocabulary
    with this `fingerprint` is in the cache.
    """

    def __init__(self, pieces: Callable[[], Iterable[tuple[str, float]]], fingerprint: str) -> None:
        self._pieces, self._fingerprint = pieces, fingerprint

    def knows(self, word: str) -> bool:
        return f" {folded(word)}" in self._costs

    def cost(self, text: str) -> float:
        return self.cheapest([{character: 0} for character in folded(text)])[1]

    def cost_with_vowels(self, parts: Sequence[str]) -> float:
        """That of one word, were there a vowel between each part and the next."""
        vowels = dict.fromkeys(VOWELS.get(script_of(parts[0][0]), ""), 0.0)
        slots = [vowels if c == " " else {c: 0.0} for c in folded(" ".join(parts))]
        return self.cheapest(slots)[1] if vowels else math.inf

    def cheapest(self, slots: Sequence[Options]) -> tuple[list[str], float]:
        """A choice for each slot, by Viterbi's algorithm. A state is an unfinished piece."""
        paths = self._advanced({"": _Path(0, "", None)}, " ")
        for options in slots:
            reached: dict[str, _Path] = {}
            for choice, penalty in options.items():
                branch = {
                    piece: _Path(path.cost + penalty, choice, path) for piece, path in paths.items()
                }
                for character in choice:
                    branch = self._advanced(branch, character)
                for piece, path in branch.items():
                    if piece not in reached or path.cost < reached[piece].cost:
                        reached[piece] = path
            if len(reached) > _BEAM:
                kept = sorted(reached, key=lambda piece: (bool(piece), reached[piece].cost))
                reached = {piece: reached[piece] for piece in kept[:_BEAM]}
            paths = reached
        path, choices = paths[""], []
        while path.before:
            choices.append(path.choice)
            path = path.before
        return choices[::-1], paths[""].cost

    def _advanced(self, paths: dict[str, _Path], character: str) -> dict[str, _Path]:
        costs, ordered = self._costs, self._ordered
        advanced, best, least = {}, paths[""], paths[""].cost + _UNKNOWN_CHARACTER
        for piece, path in paths.items():
            piece += character
            place = bisect_left(ordered, piece)
            if place < len(ordered) and ordered[place].startswith(piece):
                advanced[piece] = path
                if (cost := path.cost + costs.get(piece, math.inf)) < least:
                    best, least = path, cost
        advanced[""] = _Path(least, best.choice, best.before)
        return advanced

    @cached_property
    def _costs(self) -> dict[str, float]:
        table = _TABLES.remembered((self._fingerprint, _LISTED), self._tabulated)
        return dict(zip(table["pieces"], table["costs"].tolist(), strict=True))

    @cached_property
    def _ordered(self) -> list[str]:
        return list(self._costs)

    def _tabulated(self) -> dict[str, Any]:
        """Each piece once, in lower case and in alphabetical order."""
        costs = {" ": _UNKNOWN_CHARACTER / 4}
        targets = [(word if is_unspaced(word) else f" {word}", _TARGET) for word in TARGETS]
        for spelling, cost in (*self._pieces(), *targets):
            piece = folded(spelling)
            cost += _INSIDE_A_WORD * piece[:1].isalpha()
            costs[piece] = min(cost, costs.get(piece, cost))
        pieces = sorted(costs)
        return {"pieces": pieces, "costs": np.array([costs[piece] for piece in pieces])}


def plausible(cost: float, letters: int, *, leniently: bool = False) -> bool:
    """Whether a reading costs no more than real words of its length tend to."""
    return cost <= (14 + 3.5 * letters if leniently else 8 + 2.4 * letters)


LAUGHTER = "啊哈呵嘿嘻笑ㅋㅎㅠㅜ"

# Each entry is a character, then the letters that it passes for. Unicode's own list of confusable
# characters supplies the rest; these are the looser likenesses that it leaves out.
_LIKENESSES = {
    "LATIN": "0o 1il 2z 3e 4a 5s 6gb 7t 8b 9g @a $s €e £l !i |il +t вb гr иun кk мm нh пn тt шw ьb "
    "яr дd єe чy αa βb γy δd εe ηn κk μu νv πn ρp ςc τt υu χx ωw ıi łl øo đd ħh ƒf",
    "CYRILLIC": "0о 1и 3зе 4ча 6б 7т 8в 9я @а $с €е aа bвьб cс dд eеё gд hн iіи kк mмт nп oо pр rг "
    "tт uи wш xх yу αа εе κк λл οо πп ρр τт χх",
    "GREEK": "0ο 1ι 3ε 4α 7τ 8θ @α aα bβ eε hη iι kκ mμ nην oο pρ tτ uυ vν wω xχ yυγ zζ",
    "ARABIC": "0ه 1ا 2ء 3ع 5خ 6ط 7ح 8ق 9صق",
}
_UNIT = regex.compile(rf"(?s)((?![{LAUGHTER}])\p{{L}}\p{{M}}{{1,3}}?|[^{LAUGHTER}])\1{{2,}}|.")
_DOUBLE = regex.compile(r"(?s)(.)\1+|.")
_HAS_TWIN = regex.compile("[aceijopsxyABCEHKMOPTXасеіјорѕхуАВСЕНКМОРТХαικνορυΑΒΕΗΙΚΜΝΟΡΤΧ]")
_SWAP, _KEPT_DIGIT = 0.5, 4.0


class Slot(NamedTuple):
    start: int
    end: int
    options: Options
    disguise: Disguise | None


class Decoded(NamedTuple):
    text: str
    """In lower case."""
    cost: float
    edits: list[Edit]


def main_script(text: str) -> str:
    """Judged, where it can be, by the letters that no other script has a twin for."""
    telling = _HAS_TWIN.sub("", text)
    scripts = Counter(filter(None, map(script_of, telling))) or Counter(
        filter(None, map(script_of, text))
    )
    return max(scripts, key=scripts.__getitem__, default="LATIN")


def scripts_to_try(text: str, around: str) -> list[str]:
    """The scripts in which all of `text`'s letters can be written, among its own and `around`."""
    letters = {character for character in text if character.isalpha()}
    scripts = {around, *map(script_of, letters)}
    if len(scripts) > 1 and not scripts & set(ALPHABETS):
        return []
    return [
        script
        for script in sorted(scripts)
        if all(script_of(letter) == script or _stand_ins(letter, script) for letter in letters)
    ]


def letter_slots(
    text: str, start: int, end: int, script: str, *, loosely: bool = False
) -> Iterator[Slot]:
    """`loosely` also doubts accents, doubled letters, and l against i."""
    for unit in (_DOUBLE if loosely else _UNIT).finditer(text, start, end):
        typed = unit[1] or unit[0]
        options, disguise = _options(typed, script, loosely)
        if (times := len(unit[0]) // len(typed)) > 1:
            if typed.isalpha() or len(options) == 1:
                disguise = Disguise.STRETCHING
            # German, Thai and Japanese words can have three of a letter in a row.
            counts = {1: 0, 2: -1} | ({3: -6 if typed in "flmnpst" else -1.5} if times == 3 else {})
            stretched = {
                letter * count: penalty + extra
                for letter, penalty in options.items()
                for count, extra in counts.items()
            }
            options = {unit[0]: 0} if typed.isdigit() and len(options) == 1 else stretched
        yield Slot(*unit.span(), options, disguise)


def decoded(text: str, slots: Sequence[Slot], lexicon: Lexicon) -> Decoded:
    choices, cost = lexicon.cheapest([slot.options for slot in slots])
    first, last = slots[0].start, slots[-1].end
    capitals = sum(map(str.isupper, text[first:last]))
    shouted = text[first:last].isupper() and capitals > 1
    shouted |= text[max(first - 8, 0) : last + 8].isupper()
    edits = []
    for (start, end, _, disguise), choice in zip(slots, choices, strict=True):
        if choice != folded(text[start:end]):
            capital = start == first and text[start].isupper()
            cased = choice.upper() if shouted else choice.capitalize() if capital else choice
            edits.append(Edit(start, end, cased, disguise))
    return Decoded("".join(choices), cost, edits)


@cache
def _options(typed: str, script: str, loosely: bool) -> tuple[Options, Disguise]:
    plain = folded(typed)
    if len(typed) > 1:
        return {plain: 0}, Disguise.STRETCHING
    unusual = 2 * (typed in "2689" and script == "LATIN")
    letters = dict.fromkeys(_stand_ins(typed, script))
    others = {letter: _SWAP + unusual + rank for rank, letter in enumerate(letters)}
    if not typed.isalpha():
        return others | {plain: _KEPT_DIGIT if others and typed != "!" else 0}, Disguise.SYMBOLS
    if script_of(typed) != script:
        return others or {plain: 0}, Disguise.LOOK_ALIKES
    if loosely:
        if unaccented(plain) != plain:
            return {unaccented(plain): _SWAP, plain: 0}, Disguise.MARKS
        others |= {{"l": "i", "I": "l"}.get(typed, plain): _SWAP}
    elif typed not in "ɑɡɩ":
        others = {}
    return others | {plain: 0}, Disguise.LOOK_ALIKES


@cache
def _stand_ins(character: str, script: str) -> str:
    listed = {entry[0]: entry[1:] for entry in _LIKENESSES.get(script, "").split()}
    letters = listed.get(folded(character), "")
    if script in ALPHABETS and character.isalpha() and not character.isascii():
        twins = _latin_twins(character) or _latin_twins(unaccented(character))
        letters += twins if script == "LATIN" else "".join(listed.get(t, "") for t in twins)
    elif script != "LATIN" and not letters:
        letters = listed.get(folded(unaccented(character)), "")
    return letters


def _latin_twins(character: str) -> str:
    from confusable_homoglyphs.confusables import confusables_data  # type: ignore[import-untyped]

    if character.isascii():
        return character.lower()
    twins = (twin["c"] for twin in confusables_data.get(character, ()))
    letters = "".join(t for t in twins if len(t) == 1 and t.isascii() and t.isalpha())
    return letters.replace("l", "il").lower()  # Unicode files capital I under l
