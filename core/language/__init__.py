"""Language detection, and probes for language in a model's layers."""

from .charts import accuracy_curves, candidates_figure, confusion_matrix, counts_figure
from .detector import UNDETECTED, LanguageDetector, complete_languages, findings, stated_languages
from .probe import FEWEST_SENTENCES, ProbePlan, fit_probe, probe_layers
from .text import (
    agreement_notes,
    excluded_notes,
    excluded_tally_notes,
    probe_headline,
    tally_headline,
    typed_headline,
)

__all__ = [
    "FEWEST_SENTENCES",
    "UNDETECTED",
    "LanguageDetector",
    "ProbePlan",
    "accuracy_curves",
    "agreement_notes",
    "candidates_figure",
    "complete_languages",
    "confusion_matrix",
    "counts_figure",
    "excluded_notes",
    "excluded_tally_notes",
    "findings",
    "fit_probe",
    "probe_headline",
    "probe_layers",
    "stated_languages",
    "tally_headline",
    "typed_headline",
]
