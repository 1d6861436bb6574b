"""Babelscope's library: embed text layer by layer, name its language, and score it for rudeness."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import BabelscopeError
from .model.encoder import Encoder

if TYPE_CHECKING:
    from .language import LanguageDetector
    from .toxicity import Detector

__all__ = ["BabelscopeError", "Detector", "Encoder", "LanguageDetector"]

_PACKAGE_OF = {"Detector": ".toxicity", "LanguageDetector": ".language"}


def __getattr__(name: str) -> object:
    """The detectors are imported on first use, as pandas would slow the start of every command."""
    if name not in _PACKAGE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_PACKAGE_OF[name], __name__), name)
