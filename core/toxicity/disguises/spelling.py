"""Words spelt with digits, symbols, look-alikes or stretched letters.

Some leave no doubt ("stup1d"). Others ("4n", or Cyrillic "а") could well be meant as typed, and
are decoded only where the words around them are disguised too.
"""

from collections.abc import Iterator
from itertools import accumulate

import regex

from .letters import LAUGHTER, Decoded, decoded, letter_slots, main_script, scripts_to_try
from .lexicon import Lexicon, plausible
from .literals import without_literals
from .reading import Disguise, Edit, Span
from .scripts import UNSPACED, folded, script_of
from .targets import MASKS, is_target, resembles_target, targets_behind

_PART = rf"[[\p{{L}}\p{{M}}\d@$€£]--[{UNSPACED}]]"
_WORD = regex.compile(
    rf"(?V1)(?:(?<![\w!])[!|](?=\p{{L}}))?{_PART}++(?:[!|+{MASKS}]{{1,6}}{_PART}++)*+|[{UNSPACED}]+"
)
_AT_FOR_A = regex.compile(r"(?<![\w.])@[\w$]++(?!\.\w)")
_STRETCHED = regex.compile(rf"(?![{LAUGHTER}])(\p{{L}}\p{{M}}{{0,3}}?|\p{{M}})\1\1", regex.I)
_MEANT_AS_TYPED = regex.compile(r"(.)\1*|[IVXLCDM]+")
_LAUGH = regex.compile(r"([^aeiouyия\d])\1+", regex.IGNORECASE)
_WOVEN = regex.compile(r"\p{L}[013457$]{1,2}\p{L}|[\d@$€]\p{L}++[\d@$€]")
_HASH = regex.compile(r"(?=.*\d)[\da-f]{7,}|(?=.*\d)[\w+]{24,}")
_INSIDE = regex.compile(r"\p{L}\P{L}{1,4}\p{L}")
_DOUBLED = regex.compile(r"(?:(\p{L})\1){3,}")
_QUANTITY = regex.compile(
    r"[$€£]?\d+[$€£]?|\d+[hx]\d+|\d+(?:st|nd|rd|th|[ap]m|[kcm]?[mglbs]|min|[hxke]|er)", regex.I
)
_SURELY_A_NUMBER = regex.compile(r"10+|\d+[hx]\d+|\d*[2689].*|\d{4,}|[$€£]\d+|\d+[€£]")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_ODDITIES = frozenset("ѕјһԁԛԝӏɑɡɩ")  # rare, except in words made wholly of look-alikes
_NEARBY, _DISGUISED_SHARE = 40, 0.2
_CLEAR_GAIN = 7.0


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
        for start, end in set(spans) - sure.keys():
            left, right = max(start - _NEARBY, 0), min(end + _NEARBY, len(text))
            if counts[right] - counts[left] >= _DISGUISED_SHARE * (right - left - (end - start)):
                edits = speller.likely((start, end))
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
            return self._unmasked(word, span)
        if _MEANT_AS_TYPED.fullmatch(word) or _QUANTITY.fullmatch(word) or _HASH.fullmatch(word):
            return []
        respelt = _LETTERS.fullmatch(word) and _is_misspelt(word) and self._respelt(span)
        if respelt and (is_target(respelt.text) or _DOUBLED.fullmatch(word)):
            return respelt.edits
        if (best := self._best(span)) is None:
            return []
        size, target = len(best.text), is_target(best.text)
        if _LETTERS.fullmatch(word):
            only_stretched = all(edit.disguise == Disguise.STRETCHING for edit in best.edits)
            if only_stretched:
                return best.edits
            real = size > 2 and plausible(best.cost, size, leniently=size > 4)
            return best.edits if real and best.cost < self.lexicon.cost(word) else []
        if word.startswith("@"):
            convincing = target and (size == 3 or not self.lexicon.knows(word[1:]))
        elif self._is_code(word):
            convincing = target and size > 3
        else:
            # As letters, the digits have to make more sense than as gaps: not so in "windows7".
            gaps = " ".join(_LETTERS.findall(word))
            helps = bool(_WOVEN.search(word)) or best.cost < self.lexicon.cost(gaps)
            long_enough = size > (2 if _INSIDE.search(word) else 4)
            convincing = helps and long_enough and plausible(best.cost, size, leniently=size > 4)
            convincing |= target and (size > 3 or not word[-1].isdigit())
        return best.edits if convincing else []

    def likely(self, span: Span) -> list[Edit]:
        word = self.text[span[0] : span[1]]
        if word.isalpha() and not _is_mixed(word) and (best := self._respelt(span)):
            return best.edits
        if _LAUGH.fullmatch(word) or (self._is_code(word) and not self.shouted and len(word) > 2):
            return []
        if (best := self._best(span)) is None or not best.edits:
            return []
        if _QUANTITY.fullmatch(word) or word.startswith("@"):
            # Someone who writes "5" for every "s" has no plain "s" in their message.
            consistent = all(folded(edit.text)[:1] not in self.characters for edit in best.edits)
            common = plausible(best.cost, len(best.text)) and not _SURELY_A_NUMBER.fullmatch(word)
            handle = word.startswith("@") and word[1:].isalpha() and len(word) > 3
            return best.edits if consistent and common and not handle else []
        if word.isalpha() and best.cost > self.lexicon.cost(word) + _CLEAR_GAIN / 2:
            return []
        return best.edits if plausible(best.cost, len(best.text), leniently=True) else []

    def _best(self, span: Span, *, loosely: bool = False) -> Decoded | None:
        """The likeliest reading that is all letters."""
        word = self.text[span[0] : span[1]]
        scripts = scripts_to_try(word, self.script) or [""] * bool(_STRETCHED.search(word))
        readings = []
        for script in scripts:
            slots = list(letter_slots(self.text, *span, script, loosely=loosely))
            reading = decoded(self.text, slots, self.lexicon)
            if _LETTERS.fullmatch(reading.text):
                readings.append((reading.cost + 6 * (script != self.script), reading))
        return min(readings)[1] if readings else None

    def _respelt(self, span: Span) -> Decoded | None:
        word = self.text[span[0] : span[1]]
        if self.lexicon.knows(word) or (best := self._best(span, loosely=True)) is None:
            return None
        # One accent or doubled letter more is often just another word: "baissé" is not "baise".
        kinds = [edit.disguise for edit in best.edits]
        telling = kinds == [Disguise.LOOK_ALIKES] or len(kinds) > len(set(kinds))
        if not telling and len(kinds) > 1:
            return None
        clear = self.lexicon.cost(word) - best.cost >= _CLEAR_GAIN * (1 if telling else 1.8)
        return best if clear and self.lexicon.knows(best.text) else None

    def _unmasked(self, word: str, span: Span) -> list[Edit]:
        best = next(targets_behind(word), None)
        if best is None:
            return []
        return [Edit(*span, best.upper() if word.isupper() else best, Disguise.SYMBOLS)]

    @staticmethod
    def _is_code(word: str) -> bool:
        return word.isupper() and any(map(str.isdigit, word))
