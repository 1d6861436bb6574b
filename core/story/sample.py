"""The sentences that the steps share, so that a model reads each of them once."""

import functools
from collections.abc import Sequence

import pandas as pd

from ..arrays import Vectors
from ..data.corpora import CORPORA
from ..data.languages import ARTICLE_LANGUAGES, language_name
from ..experiments.maps.plan import MapPlan
from ..experiments.maps.sample import sample_sentences
from ..model.encoder import Encoder
from ..progress import Progress, silent

PLAN = MapPlan(corpus=CORPORA["starter"], languages=ARTICLE_LANGUAGES, samples=60)
CREDITS = (PLAN.corpus.notice,)
DESCRIPTION = f"{PLAN.samples} model-written sentences in each of {len(PLAN.languages)} languages"
SETTINGS = {
    "Corpus": PLAN.corpus.title,
    "Languages": ", ".join(map(language_name, PLAN.languages)),
    "Sentences in each": str(PLAN.samples),
    "Pooling": PLAN.pooling,
    "Maps": f"t-SNE, perplexity {PLAN.perplexity:g}",
    "Seed": str(PLAN.seed),
}


@functools.cache
def sentences() -> pd.DataFrame:
    """Language by language, English first, and in the same order within each."""
    return sample_sentences(PLAN, silent)[0][["text", "language", "translation_id"]]


def texts() -> list[str]:
    return sentences()["text"].tolist()


def by_layer(
    encoder: Encoder, texts: Sequence[str], progress: Progress, pooling: str = PLAN.pooling
) -> Vectors:
    """[layer, text, dimension]."""
    vectors = encoder.embed_views(texts, encoder.views([pooling]), progress=progress)
    return vectors.transpose(1, 0, 2)
