"""Babelscope's library: embed text layer by layer, and score it for rudeness."""

from .errors import BabelscopeError
from .model.encoder import Encoder

__all__ = ["BabelscopeError", "Encoder"]
