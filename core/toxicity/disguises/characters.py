"""Disguises that show in the characters themselves, so that undoing them takes no lexicon."""

import unicodedata
from collections.abc import Iterator
from functools import cache

import emoji
import regex

from .reading import Disguise, Edit
from .scripts import is_unspaced

_HIDDEN = r"[\p{Default_Ignorable_Code_Point}\u2800\x00-\x08\x0e-\x1b\x7f]"
_INVISIBLE = regex.compile(f"{_HIDDEN}+")
_BLANKS = frozenset("\u2800\u3164\uffa0")  # these take up room, and so pass for spaces
_AT_WORK = regex.compile(
    r"""(?<=\p{Extended_Pictographic}|\p{Emoji_Modifier}|[0-9\#*](?=\ufe0f\u20e3))
        (?:\ufe0f?\u200d(?=\p{Extended_Pictographic})|[\ufe0e\ufe0f])
      | (?<=🏴)[\U000e0020-\U000e007f]{3,7}
      | (?<=\p{ccc=Virama})[\u200c\u200d]
      | (?<=[\p{Khmer}\p{Lao}\p{Myanmar}])\u200b | (?<=\p{Thai}{3})\u200b(?=\p{Thai}{3})
      | (?<=\p{Sinhala})\u200d | (?<=\p{Mongolian}). | (?<=\p{Han})[\U000e0100-\U000e01ef]""",
    regex.VERBOSE,
)
_PERSIAN = regex.compile("[پچژگکیە]")
_PERSIAN_JOIN = regex.compile(r"(?<=\p{Arabic}\p{M}?)[\u200c\u200e\u200f](?=\p{Arabic})")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}]")
_DIRECTIONS = regex.compile(r"(?<!\p{L})\p{Bidi_Control}+|\p{Bidi_Control}+(?!\p{L})")
_OVERRIDDEN = regex.compile(r"\u202e([^\u202c\u202e\n]+)\u202c?")
_TATWEEL = regex.compile(r"(?<=\p{Arabic}\p{M}?)(?:ـ++(?=\p{Arabic})|ـ{2,})")

_DECORATION = r"[\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20e2\ufe20-\ufe2f]"
_MARKS = regex.compile(f"(?s)(.)({_DECORATION}+)")
_ACCENTS = regex.compile("[\u0300-\u0304\u0306-\u030d\u031b\u0323-\u0329\u0331\u0342-\u0345]{1,3}")
_JAMO = regex.compile(r"(?:[ㄱ-ㅎ][ㅏ-ㅣ](?:[ㄱ-ㅎ](?![ㅏ-ㅣ]))?){2,}")
_SYLLABLE = regex.compile(r"(..)([ㄱ-ㅎ](?![ㅏ-ㅣ]))?")

_STYLED = regex.compile(
    r"[\U0001d400-\U0001d7ffℂ-ⅉᴀ-ᶿ⒜-ⓩ"
    r"\U0001f110-\U0001f1ffＡ-Ｚａ-ｚ０-９ʙɢʜɪʟɴʀʏꜰꜱꞯʰ-ʸˡ-ˣⁱⁿ]+"
)
_STYLE_NAME = regex.compile(
    r"(?:LETTER SMALL CAPITAL|(?:CAPITAL|SYMBOL) LETTER|SMALL LETTER) (\w)$"
)
_WIDE_BY_CUSTOM = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_BESIDE_LETTERS = regex.compile(r"(?<=[A-Za-z]{2})|.(?=[A-Za-z])")


def styled_letters(text: str) -> Iterator[Edit]:
    """Bold, circled, wide, raised and small capital letters."""
    runs = [run for run in _STYLED.finditer(text) if not _is_emoji(run[0])]
    alone = sum(len(run[0]) for run in runs) < 3
    wide_is_usual = bool(runs and _WIDE_BY_CUSTOM.search(text))
    for run in runs:
        if alone and not _BESIDE_LETTERS.match(text, run.start()):
            continue
        for place, character in enumerate(run[0], run.start()):
            if not (wide_is_usual and unicodedata.east_asian_width(character) == "F"):
                yield Edit(place, place + 1, _unstyled(character), Disguise.LOOK_ALIKES)


def reversed_writing(text: str) -> Iterator[Edit]:
    """Typed backwards, behind the control character that makes a screen turn it round."""
    for run in _OVERRIDDEN.finditer(text):
        if not _RIGHT_TO_LEFT.search(run[1]):
            yield Edit(*run.span(), run[1][::-1], Disguise.REVERSED)


def plain_characters(text: str) -> Iterator[Edit]:
    yield from _invisible(text)
    yield from _added_marks(text)
    for run in _TATWEEL.finditer(text):
        yield Edit(*run.span(), "", Disguise.STRETCHING)
    for run in _JAMO.finditer(text):
        yield Edit(*run.span(), _SYLLABLE.sub(_syllable, run[0]), Disguise.SPACING)


def _invisible(text: str) -> Iterator[Edit]:
    """All but those that emoji, Indic scripts, Persian and right-to-left text are written with."""
    if not (runs := list(_INVISIBLE.finditer(text))):
        return
    uses = [_AT_WORK]
    if len(runs) < len(text) / 4:
        by_script = {_PERSIAN: _PERSIAN_JOIN, _RIGHT_TO_LEFT: _DIRECTIONS}
        uses += [use for script, use in by_script.items() if script.search(text)]
    for_spaces = 1 < len(runs) <= len(text) / 4 and " " not in text and not is_unspaced(text)
    for run in runs:
        if not any(
            (used := use.match(text, run.start())) and used.end() >= run.end() for use in uses
        ):
            blank = for_spaces or not _BLANKS.isdisjoint(run[0])
            yield Edit(*run.span(), " " * blank, Disguise.INVISIBLE)


def _added_marks(text: str) -> Iterator[Edit]:
    """Struck-through, underlined and "Zalgo" text. Accents that a language uses are left."""
    marked = list(_MARKS.finditer(text))
    on_letters = [run for run in marked if unicodedata.category(run[1])[0] in "LM"]
    loose = sum(len(unicodedata.normalize("NFC", run[0])) > 1 for run in on_letters)
    crowded = loose > 2 and loose > sum(map(str.isalpha, text)) / 3
    if crowded or not all(_ACCENTS.fullmatch(run[2]) for run in on_letters):
        for run in marked:
            yield Edit(*run.span(2), "", Disguise.MARKS)


def _is_emoji(run: str) -> bool:
    """Flags are written with the same characters as boxed letters."""
    pairs = (run[start : start + 2] for start in range(0, len(run), 2))
    return emoji.is_emoji(run) or all(map(emoji.is_emoji, pairs))


@cache
def _unstyled(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)
    if len(plain) == 1 and plain != character:
        return plain
    named = _STYLE_NAME.search(unicodedata.name(character, ""))
    return named[1].lower() if named else character


def _syllable(letters: regex.Match[str]) -> str:
    """Korean letters typed one by one, as ㅂㅏ for 바."""
    syllable = unicodedata.normalize("NFKC", letters[1])
    if not letters[2]:
        return syllable
    try:
        final = unicodedata.lookup(unicodedata.name(letters[2]).replace("LETTER", "JONGSEONG"))
    except KeyError:
        final = letters[2]
    return unicodedata.normalize("NFC", syllable + final)
