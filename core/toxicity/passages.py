"""Finding the worst part of a message.

One rude sentence among six kind ones scores far less than it would alone. Scoring every sentence
alone would undo that, but give a long, harmless message dozens of chances at a false alarm. So a
window in doubt gets a second look. Its worst sentence counts for half if it is clearly rude, or
if it is milder than the window, as scores drift upward with length. A short message has
few such chances, so there a sentence that is flagged alone counts in full.
"""

from typing import NamedTuple

import regex

from ..arrays import Floats
from ..statistics import expit, logit
from .disguises import Span

CLEARLY_HARMLESS, CLEARLY_RUDE = 0.1, 0.9
NOTHING_HIDDEN = 0.05
"""Under this score, a short message gets no second look."""
_SHORT_CHARACTERS, _SHORT_SENTENCES = 240, 4

_END = r"""[.!?…;]+["'”’)]*(?=\s|$)|[。！？؟।]+|(?=\n)|(?<=\p{Thai}{12})(?= )|$"""
_SENTENCE = regex.compile(rf"\S(?:.{{0,160}}?(?:{_END})|.{{0,160}}(?=\s)|.{{0,160}})")


class Passage(NamedTuple):
    span: Span
    score: float


def sentences_in(text: str, span: Span) -> list[Span]:
    """One that runs on is cut into parts."""
    return [sentence.span() for sentence in _SENTENCE.finditer(text, *span)]


def few_sentences(text: str) -> list[str]:
    """Those of a short message that has several, and otherwise none."""
    sentences = _SENTENCE.findall(text) if len(text) <= _SHORT_CHARACTERS else []
    return sentences if 1 < len(sentences) <= _SHORT_SENTENCES else []


def needs_second_look(windows: list[Passage]) -> list[int]:
    if len(windows) == 1 or max(window.score for window in windows) > CLEARLY_RUDE:
        return []
    return [index for index, window in enumerate(windows) if window.score >= CLEARLY_HARMLESS]


def reconsidered(window: Passage, sentences: list[Span], scores: Floats) -> Passage:
    if not sentences or window.score < scores.max() < CLEARLY_RUDE:
        return window
    odds = logit([window.score, scores.max()])
    span = sentences[scores.argmax()] if scores.max() > window.score else window.span
    return Passage(span, float(expit(odds.mean())))
