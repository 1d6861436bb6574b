"""The ways of reading one vector for a whole text out of a model."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..glossary import TERMS

NATIVE = "native"
"""A sentence-transformers model's own output: its prompt, pooling, dense layers and scaling."""
POOLINGS = ("mean", "bos", "pooler", NATIVE)
OUTPUTS = ("pooler", NATIVE)
"""The poolings that give one view, above the last layer, and that only some models have."""
POOLED_TICK = "pooled"


class View(NamedTuple):
    """A pooling at a layer. An output carries the last layer's number."""

    pooling: str
    layer: int

    def __str__(self) -> str:
        return f"{self.pooling}.{self.layer}"

    @property
    def tick(self) -> str:
        """Its place on a chart's layer axis."""
        return {"pooler": POOLED_TICK, NATIVE: NATIVE}.get(self.pooling, str(self.layer))

    @property
    def title(self) -> str:
        outputs = {"pooler": "the pooled output", NATIVE: "the native output"}
        return outputs.get(self.pooling, f"layer {self.layer}")


def along(views: Iterable[View], pooling: str) -> list[View]:
    """One pooling from the bottom up. The pooled output is made from BOS, and ends its series."""
    series = (pooling, "pooler") if pooling == "bos" else (pooling,)
    chosen = {view for view in views if view.pooling in series}
    return sorted(chosen, key=lambda view: (view.pooling == "pooler", view.layer))


def with_native(views: Collection[View], pooling: str) -> list[View]:
    """One pooling from the bottom up, and then the native output of any model that has one."""
    return [*along(views, pooling), *along(views, NATIVE)]


def native_notes(views: Iterable[View]) -> list[str]:
    """What a table's reader is told, if it has rows of the native output."""
    has_native = any(view.pooling == NATIVE for view in views)
    return [f"The pooling '{NATIVE}' is {TERMS[NATIVE]}."] if has_native else []
