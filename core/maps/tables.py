"""A map's coordinates, as they are exported."""

from collections.abc import Sequence

import pandas as pd

from .colours import Colouring
from .drawing import AXES, LanguageMap
from .layers import Film
from .typed import Dropped


def with_details(drawn: LanguageMap | Film, colouring: Colouring, *, join: bool) -> pd.DataFrame:
    """Its points, and a column for whatever else the picture shows."""
    wanted = {"corpus": len(drawn.plan.corpora) > 1, "translation_id": join}
    details = drawn.sentences[[column for column, shown in wanted.items() if shown]]
    if colouring.by not in ("language", *details):
        values = colouring.labels if colouring.scores is None else colouring.scores
        details = details.assign(**{colouring.by: values})
    return drawn.points.join(details, sort=False).reset_index(drop=True)


def with_typed(table: pd.DataFrame, dropped: Sequence[Dropped]) -> pd.DataFrame:
    """Typed sentences go last, marked as `typed`, each with its `nearest` sentence."""
    if not dropped:
        return table
    rows = [
        {
            "text": each.text,
            "language": each.language,
            **dict(zip(AXES, each.position, strict=False)),
            "typed": True,
            "nearest": each.neighbours["text"].iloc[0],
        }
        for each in dropped
    ]
    # Whole numbers would otherwise become floats beside the typed rows' blanks.
    table = table.astype(dict.fromkeys(table.select_dtypes("integer"), "Int64"))
    return pd.concat([table.assign(typed=False), pd.DataFrame(rows)], ignore_index=True)
