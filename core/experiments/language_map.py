"""A map of sentences in several languages."""

import zlib
from dataclasses import dataclass, field

import pandas as pd

from ..analysis.projection import Separation, language_separation, project
from ..data.corpora import Corpus
from ..data.languages import language_name
from ..data.sampling import sample_rows
from ..errors import BabelscopeError
from ..model.encoder import Encoder
from ..model.names import DEFAULT_MODEL
from ..model.views import View
from ..progress import Progress, silent

AXES = ("x", "y", "z")


@dataclass(frozen=True, kw_only=True)
class MapPlan:
    corpus: Corpus
    languages: tuple[str, ...]
    model: str = DEFAULT_MODEL
    samples: int = 80
    """For each language."""
    pooling: str = "mean"
    layer: int = 1
    """Low, because fine-tuning blurs the language islands of the top layers."""
    dimensions: int = 2
    perplexity: float = 30
    max_tokens: int | None = None
    seed: int = 0
    device: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class LanguageMap:
    points: pd.DataFrame
    """`text`, `language`, `x`, `y`, and `z` in 3D."""
    view: View
    separation: Separation
    notes: tuple[str, ...]


def draw_map(plan: MapPlan, progress: Progress = silent) -> LanguageMap:
    points, notes = _sentences(plan, progress)
    texts = points["text"].tolist()
    encoder = Encoder.load(plan.model, device=plan.device, progress=progress)
    [view] = encoder.views([plan.pooling], [plan.layer])
    vectors = encoder.embed_views(texts, [view], max_tokens=plan.max_tokens, progress=progress)
    projection = project(
        vectors[:, 0],
        dimensions=plan.dimensions,
        perplexity=plan.perplexity,
        seed=plan.seed,
        progress=progress,
    )
    return LanguageMap(
        points.assign(**dict(zip(AXES, projection.coordinates.T, strict=False))),
        view,
        language_separation(projection.coordinates, points["language"].tolist()),
        (*notes, *encoder.cut_notes(texts, plan.max_tokens), *projection.notes),
    )


def _sentences(plan: MapPlan, progress: Progress) -> tuple[pd.DataFrame, list[str]]:
    """Each language is sampled on its own, as in the article, so few points are translations."""
    if not plan.languages:
        raise BabelscopeError("No language is chosen. Choose at least one.")
    tables = plan.corpus.sentences(plan.languages, progress)
    notes = list(dict.fromkeys(note for table in tables for note in table.notes))
    samples = []
    for code in plan.languages:
        texts = pd.concat([table.frame[code] for table in tables if code in table.frame])
        filled = texts[texts.str.strip() != ""].to_frame("text")
        sample = sample_rows(filled, plan.samples, [plan.seed, zlib.crc32(code.encode())])
        if len(sample) < plan.samples:
            notes.append(
                f"Uses all {len(sample):,} {language_name(code)} sentences, not {plan.samples:,}."
            )
        samples.append(sample.assign(language=code))
    points = pd.concat(samples, ignore_index=True)
    if len(points) < 2:
        raise BabelscopeError("A map needs at least 2 sentences. Add languages or samples.")
    return points, notes
