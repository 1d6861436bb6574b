"""A map of sentences in several languages."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, Vectors
from ..languages import language_name
from ..model.encoder import Encoder
from ..model.views import View
from ..progress import Progress, silent
from ..runtime.isolation import isolated
from ..tables import Searchable
from .neighbourhoods import Agreement
from .plan import MapPlan
from .projection import Projection, project
from .projection_methods import STAGE
from .sample import sample_sentences
from .space import FEWEST_FOR_MEAN, Space
from .store import remembered_projection
from .vectors import embedded

AXES = ("x", "y", "z")


@dataclass(frozen=True, eq=False)
class LanguageMap:
    plan: MapPlan
    view: View
    sentences: pd.DataFrame
    """`text`, `language`, `corpus`, `topic` and `translation_id`."""
    space: Space
    projection: Projection
    notes: tuple[str, ...]

    @cached_property
    def points(self) -> pd.DataFrame:
        """`text`, `language`, `x`, `y`, and `z` in 3D."""
        position = dict(zip(AXES, self.projection.coordinates.T, strict=False))
        return self.sentences[["text", "language"]].assign(**position)

    @cached_property
    def separation(self) -> Agreement:
        return self.projection.neighbourhoods.agreement(self.sentences["language"])

    @cached_property
    def translations(self) -> Agreement | None:
        """How often neighbours are translations. None if the map holds none."""
        ids = self.sentences["translation_id"]
        return None if ids.is_unique else self.projection.neighbourhoods.agreement(ids)

    def search(self, words: str) -> Integers:
        """The rows that hold these words, whatever their case and accents."""
        return np.flatnonzero(self._searchable.holding(words) & bool(words.strip()))

    def neighbours(self, row: int, count: int = 8) -> pd.DataFrame:
        """The sentences nearest to this one in the full vectors, with their `cosine`."""
        return self.near(self.space.points[row], count + 1).drop(row, errors="ignore").head(count)

    def near(self, point: Vectors, count: int = 8) -> pd.DataFrame:
        rows, _ = self.space.nearest(point, count)
        found = self.sentences.iloc[rows][["text", "language"]]
        return found.assign(cosine=self.space.cosines(point, rows))

    @cached_property
    def _searchable(self) -> Searchable:
        return Searchable(self.sentences["text"])


def draw_map(plan: MapPlan, progress: Progress = silent) -> LanguageMap:
    sentences, notes = sample_sentences(plan, progress)
    encoder = Encoder.load(plan.model, device=plan.device, progress=progress)
    [view] = encoder.views([plan.pooling], [plan.layer])
    notes += encoder.cut_notes(sentences["text"].tolist(), plan.max_tokens)
    return map_of(plan, encoder, view, sentences, notes, progress)


def map_of(
    plan: MapPlan,
    encoder: Encoder,
    view: View,
    sentences: pd.DataFrame,
    notes: list[str],
    progress: Progress,
    start: Floats | None = None,
) -> LanguageMap:
    """One view of sentences that are already chosen, grown out of the map `start` if given."""
    texts, languages = sentences["text"].tolist(), sentences["language"].tolist()
    space = Space.of(
        embedded(encoder, texts, view, plan, progress),
        languages,
        remove_language=plan.remove_language,
    )
    work = partial(
        project,
        space.points,
        method=plan.method,
        dimensions=plan.dimensions,
        perplexity=float(plan.perplexity),
        seed=plan.seed,
    )
    vectors = encoder.fingerprint, view, texts, plan.max_tokens, plan.remove_language and languages
    projection = remembered_projection(
        (vectors, work.keywords, None if start is None else start.tobytes()),
        lambda: isolated(partial(work, start=start), STAGE, progress),
        on_disk=plan.public,
    )
    all_notes = (*notes, *_mean_notes(space, languages), *projection.notes)
    return LanguageMap(plan, view, sentences, space, projection, all_notes)


def _mean_notes(space: Space, languages: list[str]) -> list[str]:
    rare = [code for code in dict.fromkeys(languages) if code not in space.language_means]
    if space.overall_mean is None or not rare:
        return []
    return [
        f"With fewer than {FEWEST_FOR_MEAN} sentences to average, the whole map's mean was "
        f"subtracted from: {', '.join(map(language_name, rare))}."
    ]
