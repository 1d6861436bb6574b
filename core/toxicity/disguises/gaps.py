"""Gaps in the wrong places: symbols for spaces, words run together, and words broken apart."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import regex

from .letters import Slot, decoded
from .lexicon import Lexicon
from .literals import without_literals
from .reading import Disguise, Edit, Span
from .scripts import UNSPACED, folded, is_unspaced
from .targets import OPENINGS, TARGETS, has_target, is_target

_SEPARATOR = regex.compile(r"(?<=[\p{L}\p{M}\d,?!])[-_.*+/\\|~^•\p{So}](?=[\p{L}\d@$])")
_CHUNK = regex.compile(r"[^\s\ufffc]{5,}")
_IN_COMPOUNDS = "-/."

_LETTERS = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]++"
_FRAGMENT = regex.compile(rf"(?V1)(?!(?<=\w['’])\w\b){_LETTERS}")
_BREAK = regex.compile(r"[^\p{L}\p{M}\s'’,;:!?\ufffc]{1,2}| ")
_SPLIT_WORD = regex.compile(rf"(?V1)(?<![\w.*/+|~-])({_LETTERS})([-_.*/+|~])({_LETTERS})(?!\w)")
_BROKEN_UNSPACED = regex.compile(
    "|".join(
        r"(?P<gap>[^\p{L}\p{M}\n，、。！？,!?]{1,3})?".join(word)
        for word in sorted(filter(is_unspaced, TARGETS), key=lambda word: (-len(word), word))
    )
)
_CLEAR_GAINS = {"-": 13, ".": 7, "/": 7}  # the more usual the symbol, the more it takes
_MOST_FRAGMENTS = 5
_NEW_WORD_BONUS = 3.0  # or "are a" would be read as "area"
_CONTEXT = 6
_COMMON_WORD, _RARE_WORD = 8.5, 19.0

_ADDRESSED = "you|your|youre|yourself|toi|voce|você|jij|eres|dich|ты|тебя|jesteś"
_RUN_TOGETHER = regex.compile(
    rf"(?<!\w)(?=\p{{L}}{{0,30}}?(?:{_ADDRESSED}))\p{{L}}{{7,}}+", regex.I
)


def separated_words(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    """Reads "you_are_a_fool". Names and compounds look the same, so the symbol has to replace
    most of the message's spaces, or to stand beside a word worth hiding."""
    if not _SEPARATOR.search(text):
        return
    visible = without_literals(text).replace("\ufffc", "\n")
    counts = Counter(_SEPARATOR.findall(visible))
    for symbol, count in counts.most_common(1):
        frequent = count >= max(2 + (symbol in "-/"), 2 * text.count(" "), len(text) / 16)
        if frequent and sum(map(str.isalpha, text)) > len(text) / 3:
            yield from _spaced_at(symbol, visible, (0, len(text)), lexicon)
            return
    for chunk in _CHUNK.finditer(visible):
        for symbol, count in Counter(_SEPARATOR.findall(chunk[0])).most_common(1):
            needed = (2 if len(chunk[0]) == len(text) else 3) if symbol in _IN_COMPOUNDS else 1
            if count >= needed and not is_unspaced(chunk[0]) and has_target(chunk[0]):
                yield from _spaced_at(symbol, visible, chunk.span(), lexicon)


def broken_words(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    """Reads "stu pid", "id.iot" and "youstupidfool"."""
    visible = without_literals(text)
    gaps = [*_inside_targets(visible, lexicon), *_inside_words(visible, lexicon)]
    if not text.isascii() and is_unspaced(text):
        gaps += _inside_unspaced_targets(visible, lexicon)
    for start, end in gaps:
        yield Edit(start, end, "", Disguise.SPACING if text[start] == " " else Disguise.SEPARATORS)
    for word in _RUN_TOGETHER.finditer(visible):
        yield from _parted(word, lexicon)


def _spaced_at(symbol: str, text: str, span: Span, lexicon: Lexicon) -> list[Edit]:
    slots = []
    for place in range(*span):
        options = {folded(text[place]): 0.0}
        if text[place] == symbol and place + 1 < span[1] and text[place + 1] != symbol:
            inside = text[place - 1].isalpha() and text[place + 1].isalpha()
            options = {" ": 0, "": 0 if is_unspaced(text[place - 1]) else 9} if inside else {" ": 0}
        slots.append(Slot(place, place + 1, options, Disguise.SEPARATORS))
    return decoded(text, slots, lexicon).edits


def _inside_targets(text: str, lexicon: Lexicon) -> Iterator[Span]:
    fragments = list(_FRAGMENT.finditer(text))
    for first, opening in enumerate(fragments):
        parts, gaps = [folded(opening[0])], []
        for left, right in pairwise(fragments[first : first + _MOST_FRAGMENTS]):
            if "".join(parts) not in OPENINGS or not _BREAK.fullmatch(
                text, left.end(), right.start()
            ):
                break
            parts.append(folded(right[0]))
            gaps.append((left.end(), right.start()))
            if is_target("".join(parts)):
                usual = all(text[start:end] in " -" for start, end in gaps)
                if not any(map(is_target, parts)) and _is_one_word(parts, usual, lexicon):
                    yield from gaps
                break


def _is_one_word(parts: list[str], usual_gaps: bool, lexicon: Lexicon) -> bool:
    if not usual_gaps:
        return _gain(parts, lexicon) > 0
    # "The pen is red" has to stay innocent.
    costs = [lexicon.cost(part) for part in parts if len(part) > 1] or [_RARE_WORD]
    innocent = min(costs) < _COMMON_WORD and max(costs) < _RARE_WORD
    return _gain(parts, lexicon) > 7 and not innocent


def _inside_words(text: str, lexicon: Lexicon) -> Iterator[Span]:
    splits = [
        (word, _gain([word[1], word[3]], lexicon))
        for word in _SPLIT_WORD.finditer(text)
        if len(word[0]) > 4 and (word[3].islower() or word[0].isupper())
    ]
    clear = Counter(word[2] for word, gain in splits if gain > _CLEAR_GAINS.get(word[2], 4))
    yield from (word.span(2) for word, gain in splits if clear[word[2]] and gain > 2)


def _inside_unspaced_targets(text: str, lexicon: Lexicon) -> Iterator[Span]:
    for word in _BROKEN_UNSPACED.finditer(text):
        if gaps := word.spans("gap"):
            left = text[max(word.start() - _CONTEXT, 0) : gaps[0][0]]
            right = text[gaps[0][1] : word.end() + _CONTEXT]
            if len(gaps) > 1 or _gain([left, right], lexicon) > 5:
                yield from gaps


def _gain(parts: list[str], lexicon: Lexicon) -> float:
    return lexicon.cost(" ".join(parts)) - lexicon.cost("".join(parts))


def _parted(word: regex.Match[str], lexicon: Lexicon) -> Iterator[Edit]:
    """Only a sentence aimed at somebody: any looser, and German compounds would come apart."""
    choices, _ = lexicon.cheapest([{c: 0, f" {c}": -_NEW_WORD_BONUS} for c in folded(word[0])])
    words = "".join(choices).split()
    if set(words) & set(_ADDRESSED.split("|")) and set(words) & TARGETS:
        for place, choice in enumerate(choices[1:], word.start() + 1):
            if choice[0] == " ":
                yield Edit(place, place + 1, f" {word.string[place]}", Disguise.SPACING)
