"""The ways of reading one vector for a whole text out of a model."""

from typing import NamedTuple

POOLINGS = {"mean": "Mean of tokens", "bos": "First token (BOS)", "pooler": "Pooled output"}


class View(NamedTuple):
    """A pooling at a layer. The pooled output has one view, which carries the last layer's number."""

    pooling: str
    layer: int

    def __str__(self) -> str:
        return f"{self.pooling}.{self.layer}"
