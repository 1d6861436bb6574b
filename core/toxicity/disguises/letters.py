"""What each typed character may stand for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import regex

from .lexicon import Lexicon, Options
from .reading import Disguise, Edit
from .scripts import ALPHABETS, folded, script_of, unaccented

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
    disguise: Disguise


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
