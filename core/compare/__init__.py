"""Typed sentences against each other, layer by layer."""

from .compute import (
    Comparison,
    align,
    check_sentences,
    compare,
    reference_for,
    references_for,
    table_of,
)
from .text import EXAMPLES, compare_headline, cosine_text

__all__ = [
    "EXAMPLES",
    "Comparison",
    "align",
    "check_sentences",
    "compare",
    "compare_headline",
    "cosine_text",
    "reference_for",
    "references_for",
    "table_of",
]
