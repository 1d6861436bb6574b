"""The ways of reading one vector for a whole text out of a model."""

from collections.abc import Iterable
from typing import NamedTuple

POOLINGS = ("mean", "bos", "pooler")
POOLED_TICK = "pooled"


class View(NamedTuple):
    """A pooling at a layer. The pooled output carries the last layer's number."""

    pooling: str
    layer: int

    def __str__(self) -> str:
        return f"{self.pooling}.{self.layer}"

    @property
    def tick(self) -> str:
        """Its place on a chart's layer axis."""
        return POOLED_TICK if self.pooling == "pooler" else str(self.layer)

    @property
    def title(self) -> str:
        return "the pooled output" if self.pooling == "pooler" else f"layer {self.layer}"


def along(views: Iterable[View], pooling: str) -> list[View]:
    """One pooling from the bottom up. The pooled output is made from BOS, and ends its series."""
    series = (pooling, "pooler") if pooling == "bos" else (pooling,)
    chosen = {view for view in views if view.pooling in series}
    return sorted(chosen, key=lambda view: (view.pooling == "pooler", view.layer))
