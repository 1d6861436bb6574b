"""The words that caused a score.

The gradient proposes words, cheaply but with no sign, and so does the list of words that people
disguise. Each is then put to two tests: does its sentence score lower without it, and does it score
high alone? The first catches a threat made of innocent words, and the second an insult that another
one masks.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex
from scipy.special import logit

from ..arrays import Floats
from ..progress import Progress, silent
from .detector import Check, Detector
from .disguises import UNSPACED, UNSPACED_TARGET, Span, is_target, is_unspaced
from .passages import sentences_in

WORTH_EXPLAINING = 0.2
"""Below this score there is no rudeness to account for."""

_WORD = regex.compile(
    rf"(?V1)[{UNSPACED}]+|[\w--[{UNSPACED}]]+(?:['’*][\w--[{UNSPACED}]]+)*|(?=\p{{So}})\X"
)
_CLUSTER = regex.compile(r"[เ-ไ]?\X")  # Thai writes these vowels before their consonant
_CANDIDATES = 8
_HARMLESS_WORD = -2.5  # the logit of a typical word on its own
_LEAST_EFFECT = 0.25
_MAIN, _LESSER = 0.7, 0.5  # shares of the heaviest word's weight


@dataclass(frozen=True)
class Highlight:
    span: Span
    """In the message as it was read. `Reading.typed_span` finds it in the message as typed."""
    weight: float
    """From 0 to 1, which the heaviest word has."""

    @property
    def main(self) -> bool:
        return self.weight >= _MAIN


def find_highlights(
    detector: Detector, check: Check, progress: Progress = silent
) -> list[Highlight]:
    """Those of the worst passage, in reading order."""
    offset, end = check.worst
    passage = check.reading.text[offset:end]
    progress("Finding the words behind the score", 0, 0)
    tokens = detector.sensitivity(passage)
    sensitivity = {
        word: np.hypot.reduce([0, *(n for (a, b), n in tokens if a < word[1] and b > word[0])])
        for word in words_in(passage, [span for span, _ in tokens])
    }
    proposed = sorted(sensitivity, key=sensitivity.__getitem__)[-_CANDIDATES:]
    listed = [word for word in sensitivity if is_target(passage[slice(*word)])][:_CANDIDATES]
    if not (words := sorted({*proposed, *listed})):
        return []
    effects = _effects(detector, passage, words, progress)
    weights = _shares(effects) + _shares(np.array([sensitivity[word] for word in words]))
    weights = _shares(weights * (_shares(effects) >= _LEAST_EFFECT))
    return [
        Highlight((offset + start, offset + stop), float(weight))
        for (start, stop), weight in zip(words, weights, strict=True)
        if weight >= _LESSER
    ]


def words_in(text: str, tokens: list[Span]) -> list[Span]:
    """Where a script has no spaces, the tokenizer's pieces serve as words."""
    starts, words = {start for start, _ in tokens}, list[Span]()
    for word in _WORD.finditer(text):
        cuts = [word.start(), word.end()]
        if is_unspaced(word[0]):
            clusters = {cluster.start() for cluster in _CLUSTER.finditer(text, *word.span())}
            cuts += clusters & starts
            for known in UNSPACED_TARGET.finditer(text, *word.span()):
                cuts = [*known.span(), *(c for c in cuts if not known.start() < c < known.end())]
        words += pairwise(sorted(set(cuts)))
    return words


def _effects(detector: Detector, text: str, words: list[Span], progress: Progress) -> Floats:
    sentences = sentences_in(text, (0, len(text)))
    variants = []
    for start, end in words:
        left, right = next(span for span in sentences if start < span[1])
        before, after = text[left:start], text[end:right]
        without = " ".join((before + after).split()) or "."
        variants += [text[start:end], before + text[start:end] + after, without]
    scores = detector.score(
        variants,
        as_typed=True,
        progress=lambda _, *work: progress("Finding the words behind the score", *work),
    )
    alone, within, left_out = np.clip(scores, 1e-6, 1 - 1e-6).reshape(-1, 3).T
    rude_alone = np.maximum(logit(alone) - _HARMLESS_WORD, 0)
    # Scaled by the sentence's own score: "idiot" counts for little in "you are no idiot".
    return np.asarray((rude_alone + 2 * (logit(within) - logit(left_out))) * within)


def _shares(values: Floats) -> Floats:
    """Of the largest, with nothing below zero."""
    return np.asarray(np.maximum(values, 0) / max(values.max(), 1e-9))
