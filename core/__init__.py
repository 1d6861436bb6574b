"""Babelscope's library: embed text layer by layer, name its language, and score it for rudeness."""

from typing import TYPE_CHECKING

from .errors import BabelscopeError
from .model.encoder import Encoder
from .toxicity.detector import Detector

if TYPE_CHECKING:
    from .language.detector import LanguageDetector

__all__ = ["BabelscopeError", "Detector", "Encoder", "LanguageDetector"]


def __getattr__(name: str) -> "type[LanguageDetector]":
    """Imported on first use, as pandas would slow the start of every command."""
    if name != "LanguageDetector":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .language.detector import LanguageDetector

    return LanguageDetector
