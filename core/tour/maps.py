"""The story's two maps: the same sentences at the same layer, with their language and without."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Vectors
from ..languages import UNDETERMINED
from ..maps.drawing import Dropped, LanguageMap, draw_map, drop_in
from ..maps.neighbours import Space, agreement_in_vectors
from ..progress import Progress
from . import sample
from .finding import Tables
from .subject import Subject

AS_IS, REMOVED = "as it is", "language removed"


def neighbours_at_clearest_layer(vectors: Vectors) -> pd.DataFrame:
    """A row for each map, at the layer that best shows language in one and meaning in the other."""
    by_layer = [_neighbours(points).assign(layer=layer) for layer, points in enumerate(vectors)]
    return max(by_layer, key=lambda rows: rows["same_language"][0] * rows["translations"][1])


def layer_of(tables: Tables) -> int:
    return int(tables["neighbours"]["layer"].iloc[0])


def positions(subject: Subject, layer: int, which: str, progress: Progress) -> pd.DataFrame:
    return _drawn(subject, layer, which, progress).points[["x", "y"]]


def points(tables: Tables, which: str) -> pd.DataFrame:
    return sample.sentences().join(tables[which])


def link(tables: Tables) -> dict[str, str]:
    plan, layer = sample.PLAN, str(layer_of(tables))
    return {
        "sentences": str(plan.samples),
        "perplexity": f"{plan.perplexity:g}",
        "map_layer": layer,
    }


def dropped(subject: Subject, tables: Tables, text: str, progress: Progress) -> Dropped:
    """Onto the map as it is, where its language need not be known."""
    drawn = _drawn(subject, layer_of(tables), AS_IS, progress)
    # The map on show may have outlived its vectors in the cache, and t-SNE need not repeat itself.
    shown = replace(drawn.projection, coordinates=tables[AS_IS].to_numpy(np.float64))
    return drop_in(replace(drawn, projection=shown), {text: UNDETERMINED}, progress)[0]


def _drawn(subject: Subject, layer: int, which: str, progress: Progress) -> LanguageMap:
    plan = replace(sample.PLAN, model=subject.model, device=subject.device, layer=layer)
    return draw_map(replace(plan, remove_language=which == REMOVED), progress)


def _neighbours(vectors: Vectors) -> pd.DataFrame:
    sentences, rows = sample.sentences(), []
    languages = sentences["language"].tolist()
    for which in (AS_IS, REMOVED):
        space = Space.of(vectors, languages, remove_language=which == REMOVED)
        language = agreement_in_vectors(space.points, languages)
        meaning = agreement_in_vectors(space.points, sentences["translation_id"])
        rows.append(
            {
                "vectors": which,
                "same_language": language.in_vectors,
                "same_language_by_chance": language.chance,
                "translations": meaning.in_vectors,
                "translations_by_chance": meaning.chance,
            }
        )
    return pd.DataFrame(rows)
