"""Babelscope's library: embed text layer by layer, and score it for rudeness."""

from .errors import BabelscopeError
from .model.encoder import Encoder
from .moderation.detector import Detector

__all__ = ["BabelscopeError", "Detector", "Encoder"]
