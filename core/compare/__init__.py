"""Typed sentences against each other, layer by layer."""

from .compute import Comparison, align, check_sentences, compare, table_of, with_baselines
from .text import EXAMPLES, compare_headline, cosine_text

__all__ = [
    "EXAMPLES",
    "Comparison",
    "align",
    "check_sentences",
    "compare",
    "compare_headline",
    "cosine_text",
    "table_of",
    "with_baselines",
]
