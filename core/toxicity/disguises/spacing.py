"""Words written out one letter at a time: "i d i o t", "i.d.i.o.t", "傻 逼"."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import regex

from .letters import Decoded, Slot, decoded, letter_slots, main_script, scripts_to_try
from .lexicon import Lexicon, plausible
from .literals import without_literals
from .reading import Disguise, Edit, Span
from .scripts import ALPHABETS, folded, is_unspaced, script_of
from .targets import has_target

# A letter with its marks, an Indic conjunct, or a digit or symbol that may stand for a letter.
_LETTER = r"(?>(?:\p{L}\p{M}?\p{ccc=Virama}){0,3}[\p{L}\p{M}][\p{M}ำ]{0,4}|[\d@$€])"
_GAP = r"[^\p{L}\p{M}\d@$€\ufffc\u200b\p{Tibetan}]{1,9}+"
_RUN = regex.compile(
    rf"(?<![\p{{L}}\p{{M}}\d@$€]|\p{{L}}{{2}}['’](?=[stdm]\b))({_LETTER})"
    rf"(?:{_GAP}({_LETTER})(?![\p{{L}}\p{{M}}\d@$€]))++"
)
_NUMBER = regex.compile(r"\d[\d\W]*")
_LISTING = regex.compile(r"[,;，、。=+<>&]|\.\.\.|…")
_SPACES = regex.compile(r"\s+")
_QUOTES = frozenset("'’‘\"“”«»")
_ALPHABETICAL = "abcdefghijklmnopqrstuvwxyz абвгдеёжзи αβγδεζηθ aeiou"
_PUNCTUATION = regex.compile(r"[,;:?，、。！？：；「」【】“”«»()]")
_CLEAR_GAIN = 12.0


def spaced_letters(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    runs = [
        sorted(run.spans(1) + run.spans(2))
        for run in _RUN.finditer(without_literals(text))
        if not _NUMBER.fullmatch(run[0]) and sum(c.isalpha() for c in run[0]) > 1
    ]
    around = main_script(text) if runs else ""
    doubtful, fillers = [], set()
    for letters in runs:
        typed = [text[start:end] for start, end in letters]
        if folded("".join(typed)) in _ALPHABETICAL:
            continue
        gaps = [(left[1], right[0]) for left, right in pairwise(letters)]
        filler = _filler([text[start:end] for start, end in gaps])
        if not _QUOTES.isdisjoint(filler):
            continue
        best = min(
            (
                _joined(text, letters, gaps, filler, script, lexicon)
                for script in scripts_to_try("".join(typed), around) or [around]
            ),
            key=lambda reading: reading.cost,
        )
        gain = lexicon.cost(" ".join(typed)) - best.cost
        if _is_convincing(typed, filler, best, gain):
            fillers.add(filler)
            yield from best.edits
        elif gain > (4 if filler.isspace() else 0):
            doubtful.append((filler, best.edits))
    yield from (edit for filler, edits in doubtful if filler in fillers for edit in edits)


def _filler(gaps: list[str]) -> str:
    """What stands between the letters of a word."""
    counts = Counter(gaps)
    return max(counts, key=lambda gap: (counts[gap], not gap.isspace(), -len(gap)))


def _joined(
    text: str, letters: list[Span], gaps: list[Span], filler: str, script: str, lexicon: Lexicon
) -> Decoded:
    between = [text[start:end] for start, end in gaps]
    if any(gap != filler and gap.strip(filler.strip()).isspace() for gap in between):
        new_word = _CLEAR_GAIN  # other gaps already part the words
    else:
        new_word = 0 if letters[-1][1] - letters[0][0] > 0.7 * len(text) else 2
        new_word += 4 * (not filler.isspace())
    disguise = Disguise.SPACING if filler.isspace() else Disguise.SEPARATORS
    slots = list(letter_slots(text, *letters[0], script))
    for span, gap, letter in zip(gaps, between, letters[1:], strict=True):
        if gap != filler:
            options = _other_gap(gap, filler)
        elif is_unspaced(text[span[0] - 1] + text[span[1]]):
            options = {"": 0}
        else:
            options = {"": 0, " ": new_word}
        slots += [Slot(*span, options, disguise), *letter_slots(text, *letter, script)]
    return decoded(text, slots, lexicon)


def _other_gap(gap: str, filler: str) -> dict[str, float]:
    """Punctuation, a space between words, or just another separator."""
    core = gap.removeprefix(filler).removesuffix(filler)
    if core in ("!", "|"):
        return {core: 0, f"{core} ": 0, "i": 2}
    if core in ("'", "’") or (core == "-" and gap != core and filler.isspace()):
        return {core: 0}
    if not any(map(str.isspace, gap)):
        return {core: 0} if _PUNCTUATION.search(core) else {"": 0, " ": 2}
    if not core.strip():
        return {" ": 0, "": _CLEAR_GAIN}  # spacing can be uneven
    return {_SPACES.sub(" ", gap.removeprefix(filler) if gap[0].isspace() else gap): 0}


def _is_convincing(typed: list[str], filler: str, best: Decoded, gain: float) -> bool:
    """Initials, lists, sums and strings of one-letter words all look like spaced-out words."""
    count, alphabet = len(typed), any(script_of(c[0]) in (*ALPHABETS, "ARABIC") for c in typed)
    if has_target(best.text) and not has_target(" ".join(typed)) and gain > 0:
        return count > 2 or not alphabet
    if sum(letter.isdigit() for letter in typed) > count / 2:
        return False
    initials = filler.strip() == "." and sum(map(str.isupper, typed)) >= count - 1
    if count < (8 if _LISTING.search(filler) else 6 if initials else 4 if alphabet else 3):
        return False
    if alphabet:
        return gain > count and (count > 5 or plausible(best.cost, count, leniently=True))
    # One-syllable words are common in Korean and Hindi, but not with symbols between them.
    if filler.isspace():
        return count > 3 and gain > count * (1 if count > 6 else 2.5)
    return gain > 0 and (count > 3 or filler != ".")
