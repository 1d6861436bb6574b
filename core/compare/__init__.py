"""Typed sentences against each other, layer by layer."""

from .charts import cosine_by_layer, cosine_matrices, token_alignment
from .compute import Comparison, align, check_sentences, compare, table_of, with_baselines
from .text import EXAMPLES, compare_headline, cosine_text

__all__ = [
    "EXAMPLES",
    "Comparison",
    "align",
    "check_sentences",
    "compare",
    "compare_headline",
    "cosine_by_layer",
    "cosine_matrices",
    "cosine_text",
    "table_of",
    "token_alignment",
    "with_baselines",
]
