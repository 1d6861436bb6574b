"""The words that caused a score, or that kept it low.

The gradient proposes words, cheaply but with no sign, and so does the list of words that people
disguise. Each is then put to two tests: does its sentence score lower without it, and does it score
high alone? The first catches a threat made of innocent words, and the second an insult that another
one masks.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex

from ..arrays import Floats
from ..progress import Progress, silent
from ..statistics import logit
from ..wording import quoted
from .detector import Check, Detector
from .disguises import UNSPACED, UNSPACED_TARGET, Span, is_target, is_unspaced
from .meaning import score_text
from .passages import sentences_in

_STAGE = "Finding the words behind the score"
_WORD = regex.compile(
    rf"(?V1)[{UNSPACED}]+|[\w--[{UNSPACED}]]+(?:['’*][\w--[{UNSPACED}]]+)*|(?=\p{{So}})\X"
)
_CLUSTER = regex.compile(r"[เ-ไ]?\X")  # Thai writes these vowels before their consonant
_CANDIDATES = 8
_HARMLESS_WORD = -2.5  # the logit of a typical word on its own
_LEAST_EFFECT = 0.25
_MAIN, _LESSER = 0.7, 0.5  # shares of the heaviest word's weight
_LEAST_CHANGE = 0.05  # in a low score, whose odds must also double or halve
_RUDE_ALONE = 0.5
_MOST_EACH_WAY = 3


@dataclass(frozen=True)
class Highlight:
    span: Span
    """In the message as it was read. `Reading.typed_span` finds it in the message as typed."""
    weight: float
    """From 0 to 1, which the heaviest word has."""
    lowers: bool = False
    evidence: str = ""
    """For a low score, the test that marked the word, as a plain sentence."""

    @property
    def main(self) -> bool:
        return self.weight >= _MAIN


def find_highlights(
    detector: Detector, check: Check, threshold: float, progress: Progress = silent
) -> list[Highlight]:
    """The words behind the score of a message's worst passage, in reading order.

    Args:
        detector: The one that made the check.
        check: As from `Detector.check`.
        threshold: Below it, the words are those that hold the score down or nearly raised it.
        progress: Called with `(stage, done, total)`. Raising from it stops the work.
    """
    offset, end = check.worst
    passage, low = check.reading.text[offset:end], check.score < threshold
    progress(_STAGE, 0, 0)
    sensitivity = _candidates(detector, passage)
    if not (words := list(sensitivity)):
        return []
    # A kind sentence may be what softens another, so a low score is tested whole.
    contexts = [(0, len(passage))] if low else sentences_in(passage, (0, len(passage)))
    alone, within, without = _tested(detector, passage, words, contexts, progress)
    spans = [(offset + start, offset + stop) for start, stop in words]
    if low:
        return _of_low_score(check.reading.text, spans, alone, within, without)
    rude_alone = np.maximum(logit(alone) - _HARMLESS_WORD, 0)
    # Scaled by the sentence's own score: "idiot" counts for little in "you are no idiot".
    effects = _shares((rude_alone + 2 * (logit(within) - logit(without))) * within)
    weights = effects + _shares(np.array(list(sensitivity.values())))
    weights = _shares(weights * (effects >= _LEAST_EFFECT))
    found = map(Highlight, spans, weights.tolist())
    return [highlight for highlight in found if highlight.weight >= _LESSER]


def _of_low_score(
    text: str, spans: list[Span], alone: Floats, within: Floats, without: Floats
) -> list[Highlight]:
    """A word holds the score down if the score is clearly higher without it."""
    change = without - within
    change[(abs(change) < _LEAST_CHANGE) | (abs(logit(without) - logit(within)) < np.log(2))] = 0
    rude_alone = (alone >= _RUDE_ALONE) & (_shares(change) < _LESSER)
    found = {}
    for lowers, effects in ((True, change), (False, np.where(rude_alone, alone, -change))):
        weights = _shares(effects)
        for at in np.argsort(-weights, kind="stable")[:_MOST_EACH_WAY]:
            word = quoted(f"\u2068{text[slice(*spans[at])][:30]}\u2069")
            evidence = f"Without {word} the score would be {score_text(without[at])}."
            if rude_alone[at]:
                evidence = f"On its own, {word} scores {score_text(alone[at])}."
            if weights[at] >= _LESSER:
                found[at] = Highlight(spans[at], float(weights[at]), lowers, evidence)
    return [found[at] for at in sorted(found)]


def _candidates(detector: Detector, text: str) -> dict[Span, float]:
    """The words worth testing, in reading order, and how sharply the score turns on each."""
    tokens = detector.sensitivity(text)
    sensitivity = {
        word: np.hypot.reduce([0, *(n for (a, b), n in tokens if a < word[1] and b > word[0])])
        for word in words_in(text, [span for span, _ in tokens])
    }
    proposed = sorted(sensitivity, key=sensitivity.__getitem__)[-_CANDIDATES:]
    listed = [word for word in sensitivity if is_target(text[slice(*word)])][:_CANDIDATES]
    return {word: sensitivity[word] for word in sorted({*proposed, *listed})}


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


def _tested(
    detector: Detector, text: str, words: list[Span], contexts: list[Span], progress: Progress
) -> Floats:
    """[test, word]: the scores of a word alone, of its context, and of that without the word."""
    variants = []
    for start, end in words:
        left, right = next(span for span in contexts if start < span[1])
        without = " ".join((text[left:start] + text[end:right]).split()) or "."
        variants += [text[start:end], text[left : max(right, end)], without]
    scores = detector.score(
        variants, as_typed=True, progress=lambda _, *work: progress(_STAGE, *work)
    )
    return np.clip(scores, 1e-6, 1 - 1e-6).reshape(-1, 3).T


def _shares(values: Floats) -> Floats:
    """Of the largest, with nothing below zero."""
    return np.asarray(np.maximum(values, 0) / max(values.max(), 1e-9))
