"""The detector: scores, disguises, highlights and evaluation."""

from .charts import score_scale, version_scores
from .detector import Check, Detector
from .disguises import Span
from .evaluation import mistakes
from .fairness import BLANK, is_starting_sentence, starting_sentences, swapped
from .highlights import WORTH_EXPLAINING, Highlight, find_highlights
from .labels import AmbiguousLabelsError
from .meaning import (
    KIND_THRESHOLD,
    SURE_OF_LANGUAGE,
    kind_name,
    language_note,
    score_meaning,
    score_text,
    spread,
    threshold_text,
    verdict,
)
from .texts import OPENING, examples, translations

__all__ = [
    "BLANK",
    "KIND_THRESHOLD",
    "OPENING",
    "SURE_OF_LANGUAGE",
    "WORTH_EXPLAINING",
    "AmbiguousLabelsError",
    "Check",
    "Detector",
    "Highlight",
    "Span",
    "examples",
    "find_highlights",
    "is_starting_sentence",
    "kind_name",
    "language_note",
    "mistakes",
    "score_meaning",
    "score_scale",
    "score_text",
    "spread",
    "starting_sentences",
    "swapped",
    "threshold_text",
    "translations",
    "verdict",
    "version_scores",
]
