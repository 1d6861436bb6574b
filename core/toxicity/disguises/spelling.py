"""Letters in disguise: styled, marked, starred, stretched, or swapped for digits and look-alikes.

Some words leave no doubt ("stup1d"). Others ("4n", or Cyrillic "а") could well be meant as typed,
and are decoded only where the words around them are disguised too.
"""

import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

import regex

from .lexicon import (
    LAUGHTER,
    LONGEST_WORD,
    MASKS,
    OPENINGS,
    TARGETS,
    UNSPACED,
    VOWELS,
    Decoded,
    Lexicon,
    Slot,
    decoded,
    folded,
    has_target,
    is_target,
    is_unspaced,
    letter_slots,
    main_script,
    plausible,
    resembles_target,
    script_of,
    scripts_to_try,
    targets_behind,
)
from .markup import without_literals
from .reading import Disguise, Edit, Span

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
_PILE = regex.compile(r"\p{M}{10,}")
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


def reversed_writing(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    """Typed backwards, behind the control character that makes a screen turn it round."""
    for run in _OVERRIDDEN.finditer(text):
        typed = run[1][:LONGEST_WORD]
        if not _RIGHT_TO_LEFT.search(run[1]) and lexicon.cost(typed[::-1]) < lexicon.cost(typed):
            yield Edit(*run.span(), run[1][::-1], Disguise.REVERSED)


def plain_characters(text: str) -> Iterator[Edit]:
    yield from _invisible(text)
    yield from _added_marks(text)
    for run in _TATWEEL.finditer(text):
        yield Edit(*run.span(), "", Disguise.STRETCHING)
    for run in _JAMO.finditer(text):
        yield Edit(*run.span(), _SYLLABLE.sub(_syllable, run[0]), Disguise.SPACING)


def piled_marks(text: str) -> Iterator[Edit]:
    """No script stacks this many, and Unicode normalisation takes quadratic time over them."""
    for pile in _PILE.finditer(text):
        yield Edit(*pile.span(), "".join(dict.fromkeys(pile[0][:2])), Disguise.MARKS)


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
            yield Edit(*run.span(), " " if blank else "", Disguise.INVISIBLE)


def _added_marks(text: str) -> Iterator[Edit]:
    """Struck-through, underlined and "Zalgo" text. Accents that a language uses are left."""
    marked = list(_MARKS.finditer(text))
    on_letters = [run for run in marked if unicodedata.category(run[1])[0] in "LM"]
    if all(_ACCENTS.fullmatch(run[2]) for run in on_letters):
        loose = sum(len(unicodedata.normalize("NFC", run[0])) > 1 for run in on_letters)
        if loose <= max(2, sum(map(str.isalpha, text)) / 3):
            return
    yield from (Edit(*run.span(2), "", Disguise.MARKS) for run in marked)


def _is_emoji(run: str) -> bool:
    """Flags are written with the same characters as boxed letters."""
    import emoji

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


_PART = rf"[[\p{{L}}\p{{M}}\d@$€£]--[{UNSPACED}]]"
_WORD = regex.compile(
    rf"(?V1)(?:(?<![\w!])[!|](?=\p{{L}}))?{_PART}++(?:[!|+{MASKS}]{{1,6}}{_PART}++)*+|[{UNSPACED}]+"
)
_AT_FOR_A = regex.compile(r"(?<![\w.])@[\w$]++(?!\.\w)")
_STRETCHED = regex.compile(rf"(?![{LAUGHTER}])(\p{{L}}\p{{M}}{{0,3}}?|\p{{M}})\1\1", regex.I)
_MEANT_AS_TYPED = regex.compile(r"(.)\1*|[IVXLCDM]+")
_LAUGH = regex.compile(r"([^aeiouyия\d])\1+", regex.IGNORECASE)
_WOVEN = regex.compile(r"(?<!\d)[013457@$€!]{1,2}(?=\p{L})")
# Arabic in Latin letters is spelt with these digits ("7abibi"), and so is "gr8".
_ROMANISED = regex.compile(r"[\p{Latin}235-9]+")
_HASH = regex.compile(r"(?=.*\d)[\da-f]{7,}|(?=.*\d)[\w+]{24,}")
_INSIDE = regex.compile(r"\p{L}\P{L}{1,4}\p{L}")
_DOUBLED = regex.compile(r"(?:(\p{L})\1){3,}")
_QUANTITY = regex.compile(
    r"[$€£]?\d+[$€£]?|\d+[hvx]\d+|\d+(?:st|nd|rd|th|[ap]m|[kcm]?[mglbs]|min|[hxke]|er)", regex.I
)
_SURELY_A_NUMBER = regex.compile(r"10+|\d+[hx]\d+|\d*[2689].*|\d{4,}|[$€£]\d+|\d+[€£]")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_ODDITIES = frozenset("ѕјһԁԛԝӏɑɡɩ")  # rare, except in words made wholly of look-alikes
_NEARBY, _DISGUISED_SHARE = 40, 0.2
_CLEAR_GAIN = 7.0

STARRED = regex.compile(
    rf"(?<![\w{MASKS}])(?:[\p{{L}}\p{{M}}]++[{MASKS}]++)++[\p{{L}}\p{{M}}]*+(?!\w)"
)
_MAY_BE_STARRED = regex.compile(rf"[{MASKS}]|[-_.+|/~^•·\p{{So}}\ufe0f]\p{{L}}")
_BEHEADED = regex.compile(r"(?<![\w*])\*\p{L}{3,}+(?![\w*])")
SPELT_OUT = regex.compile(r"\b\p{L}\*\p{L}\*\p{L}\b")
_BLANKED = regex.compile(r"(?<![\w.-])(\p{L}++)[-_.+|/~^•·\p{So}]\ufe0f?(\p{L}++)(?![\w-]|\.\w)")


def starred_words(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    """Reads "b*tch", and "b_tch" too. What could be many words is left as it is."""
    if not _MAY_BE_STARRED.search(text):
        return
    visible = without_literals(text)
    spelt_out = SPELT_OUT.search(text)  # beside "y*o*u", "a*s" is only "as"
    for word in STARRED.finditer(visible):
        if len(word[0]) > 3 or not spelt_out:
            yield from _unmasked(word.start(), word[0])
    for word in _BEHEADED.finditer(visible):
        if not lexicon.knows(word[0][1:]):  # a real word after a star corrects a slip
            yield from _unmasked(word.start(), word[0])
    for word in _BLANKED.finditer(visible):
        meant = next(targets_behind(f"{word[1]}*{word[2]}"), "")
        # Other symbols have uses of their own, but no word is cut where it lacks a vowel.
        if len(meant) > 3 and (vowel := meant[len(word[1])]) in "".join(VOWELS.values()):
            cased = vowel.upper() if word[0].isupper() else vowel
            yield Edit(word.end(1), word.start(2), cased, Disguise.SYMBOLS)


def _unmasked(start: int, word: str) -> Iterator[Edit]:
    if word[-1] in MASKS and word.rstrip(MASKS).isalpha():
        return  # a footnote or a correction, as often as not
    for size in range(len(word), max(len(word) - 4, 0), -1):
        stem, ending = word[:size], word[size:]
        if ending and (size < 5 or not word[size - 1 :].isalpha()):
            return
        fits = list(targets_behind(stem))
        hidden = [place for place, letter in enumerate(stem) if letter in MASKS]
        if len(fits) == 1 or (fits and len(hidden) <= size / 2):
            meant = fits[0].upper() if word.isupper() and size - len(hidden) > 1 else fits[0]
            yield from (Edit(start + n, start + n + 1, meant[n], Disguise.SYMBOLS) for n in hidden)
            return


def disguised_words(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    spans = [word.span() for word in _WORD.finditer(without_literals(text))]
    spans += [word.span() for word in _AT_FOR_A.finditer(text)]
    suspects = [span for span in spans if _is_suspect(text[span[0] : span[1]])]
    if not suspects:
        return
    speller = _Speller(text, lexicon)
    sure = {span: edits for span in suspects if (edits := speller.sure(span))}
    marks = bytearray(len(text))
    for (start, end), edits in sure.items():
        yield from edits
        marks[start:end] = b"\1" * (end - start)
    if sure:
        counts = [0, *accumulate(marks)]
        seen = {edit.disguise for edits in sure.values() for edit in edits}
        swapped = {text[edit.start] for edits in sure.values() for edit in edits}
        for start, end in set(spans) - sure.keys():
            left, right = max(start - _NEARBY, 0), min(end + _NEARBY, len(text))
            if counts[right] - counts[left] >= _DISGUISED_SHARE * (right - left - (end - start)):
                edits = speller.likely((start, end), swapped)
                yield from edits if {edit.disguise for edit in edits} <= seen else ()


def _is_suspect(word: str) -> bool:
    if word.isdigit():
        return False
    return (
        not _LETTERS.fullmatch(word)
        or bool(_STRETCHED.search(word))
        or (not word.isascii() and (_is_mixed(word) or not _ODDITIES.isdisjoint(word)))
        or _is_misspelt(word)
    )


def _is_mixed(word: str) -> bool:
    return len(set(map(script_of, word)) - {"", "CJK", "HIRAGANA", "KATAKANA-HIRAGANA"}) > 1


def _is_misspelt(word: str) -> bool:
    return len(word) > 3 and bool(
        (resembles_target(word) and not is_target(word)) or _DOUBLED.fullmatch(word)
    )


class _Speller:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self.lexicon = text, lexicon
        self.script = main_script(text)
        self.characters = set(folded(text))
        self.shouted = text.isupper()

    def sure(self, span: Span) -> list[Edit]:
        word = self.text[span[0] : span[1]]
        if not set(word).isdisjoint(MASKS):
            return []
        if _MEANT_AS_TYPED.fullmatch(word) or _QUANTITY.fullmatch(word) or _HASH.fullmatch(word):
            return []
        respelt = _LETTERS.fullmatch(word) and _is_misspelt(word) and self._respelt(span)
        if respelt and (is_target(respelt.text) or _DOUBLED.fullmatch(word)):
            return respelt.edits
        if (best := self._best(span)) is None:
            return []
        size = len(best.text)
        if _LETTERS.fullmatch(word):
            only_stretched = all(edit.disguise == Disguise.STRETCHING for edit in best.edits)
            if only_stretched:
                return best.edits
            real = size > 2 and plausible(best.cost, size, leniently=size > 4)
            return best.edits if real and best.cost < self.lexicon.cost(word) else []
        return best.edits if self._is_convincing(word, best) else []

    def _is_convincing(self, word: str, best: Decoded) -> bool:
        """Whether the digits or symbols of `word` stand for letters."""
        size, target, known = len(best.text), is_target(best.text), self.lexicon.knows(best.text)
        if has_target(word) and best.text not in TARGETS:
            return False  # "bitch1" says it already
        if word.startswith("@"):
            return target or (known and size > 3 and not self.lexicon.knows(word[1:]))
        if self._is_code(word):
            return target and size > 3
        if target:
            return size > 3 or not word[-1].isdigit()
        if _ROMANISED.fullmatch(word):
            real = known or (word.count("3") > 1 and plausible(best.cost, size))
            return size > 4 and "3" in word[1:-1] and real
        long_enough = size > (2 if _INSIDE.search(word) else 4)
        if not long_enough or not plausible(best.cost, size, leniently=size > 4):
            return False
        # As letters, the digits have to make more sense than as gaps: not so in "windows7".
        parts, woven = _LETTERS.findall(word), len(_WOVEN.findall(word))
        if woven > 1 or best.cost < self.lexicon.cost(" ".join(parts)):
            return True
        # Russian in Latin letters has 4 for ч, as in "devo4ka".
        broken = "4" not in word and not all(map(self.lexicon.knows, parts))
        return woven == 1 and (known or broken or not any(map(str.isdigit, word)))

    def likely(self, span: Span, swapped: set[str]) -> list[Edit]:
        """Beside words that are surely disguised, in which `swapped` stood for letters."""
        word = self.text[span[0] : span[1]]
        if word.isalpha() and not _is_mixed(word) and (best := self._respelt(span)):
            return best.edits
        if _LAUGH.fullmatch(word) or (self._is_code(word) and not self.shouted and len(word) > 2):
            return []
        if (best := self._best(span)) is None or not best.edits:
            return []
        if _QUANTITY.fullmatch(word) or word.startswith("@"):
            common = plausible(best.cost, len(best.text)) and not _SURELY_A_NUMBER.fullmatch(word)
            handle = word.startswith("@") and word[1:].isalpha() and len(word) > 3
            return best.edits if self._is_consistent(best) and common and not handle else []
        if not word.isalpha() and not self._is_consistent(best):
            habitual = all(character in swapped for character in word if character.isdigit())
            real = habitual and plausible(best.cost, len(best.text), leniently=True)
            return best.edits if real or self.lexicon.knows(best.text) else []
        if word.isalpha() and best.cost > self.lexicon.cost(word) + _CLEAR_GAIN / 2:
            return []
        return best.edits if plausible(best.cost, len(best.text), leniently=True) else []

    def _best(self, span: Span, *, loosely: bool = False) -> Decoded | None:
        """The likeliest reading that is all letters."""
        word = self.text[span[0] : span[1]]
        scripts = scripts_to_try(word, self.script) or ([""] if _STRETCHED.search(word) else [])
        readings = []
        for script in scripts:
            slots = list(letter_slots(self.text, *span, script, loosely=loosely))
            reading = decoded(self.text, slots, self.lexicon)
            # Or "asssss" would shrink to the likelier "as".
            if not loosely and (settled := _spelling_a_target(slots, len(reading.text) + 1)):
                reading = decoded(self.text, settled, self.lexicon)
            if _LETTERS.fullmatch(reading.text):
                readings.append((reading.cost + 6 * (script != self.script), reading))
        return min(readings)[1] if readings else None

    def _respelt(self, span: Span) -> Decoded | None:
        word = self.text[span[0] : span[1]]
        if self.lexicon.knows(word) or (best := self._best(span, loosely=True)) is None:
            return None
        # One accent or doubled letter more is often just another word: "baissé" is not "baise".
        kinds = [edit.disguise for edit in best.edits]
        look_alike = kinds == [Disguise.LOOK_ALIKES] and not word.istitle()
        telling = look_alike or len(kinds) > len(set(kinds))
        if not telling and (len(kinds) > 1 or "é" in folded(word)):
            return None
        clear = self.lexicon.cost(word) - best.cost >= _CLEAR_GAIN * (1 if telling else 1.8)
        return best if clear and self.lexicon.knows(best.text) else None

    def _is_consistent(self, best: Decoded) -> bool:
        """Someone who writes "5" for every "s" has no plain "s" in their message."""
        return all(folded(edit.text)[:1] not in self.characters for edit in best.edits)

    @staticmethod
    def _is_code(word: str) -> bool:
        return word.isupper() and (word[0] == "$" or any(map(str.isdigit, word)))


def _spelling_a_target(slots: list[Slot], shortest: int) -> list[Slot]:
    """The slots with one option each, if they can spell a target of that many letters."""
    spellings: list[tuple[str, ...]] = [()]
    for slot in slots:
        longer = ((*spelling, choice) for spelling in spellings for choice in slot.options)
        if not (spellings := [spelling for spelling in longer if "".join(spelling) in OPENINGS]):
            return []
    for spelling in spellings:
        if (word := "".join(spelling)) in TARGETS and len(word) >= shortest:
            pairs = zip(slots, spelling, strict=True)
            return [slot._replace(options={choice: slot.options[choice]}) for slot, choice in pairs]
    return []
