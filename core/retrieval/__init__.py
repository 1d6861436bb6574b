"""How often a layer finds the translation of a sentence among wrong candidates."""

from .charts import accuracy_by_layer, accuracy_by_negatives, accuracy_by_pair, misses_by_language
from .compute import (
    ARTICLE,
    USUAL_NEGATIVES,
    RetrievalPlan,
    RetrievalRun,
    average_pairs,
    for_views,
    peaks,
    run_retrieval,
)
from .metrics import misses, score
from .ranking import CORRECTIONS, RightAnswers, rank
from .text import retrieval_headline, what_is_missing

__all__ = [
    "ARTICLE",
    "CORRECTIONS",
    "USUAL_NEGATIVES",
    "RetrievalPlan",
    "RetrievalRun",
    "RightAnswers",
    "accuracy_by_layer",
    "accuracy_by_negatives",
    "accuracy_by_pair",
    "average_pairs",
    "for_views",
    "misses",
    "misses_by_language",
    "peaks",
    "rank",
    "retrieval_headline",
    "run_retrieval",
    "score",
    "what_is_missing",
]
