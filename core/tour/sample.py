"""The sentences that the steps share, so that a model reads each of them once."""

import functools
from collections.abc import Sequence

import pandas as pd

from ..arrays import Vectors
from ..corpora.catalog import CORPORA
from ..languages import ARTICLE_LANGUAGES, language_name
from ..maps.sampling import MapPlan, sample_sentences
from ..model.encoder import Encoder
from ..progress import Progress, silent

# The usual perplexity would blur groups as small as one sentence and its translations.
PLAN = MapPlan(corpus=CORPORA["starter"], languages=ARTICLE_LANGUAGES, samples=60, perplexity=15)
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


def english() -> list[str]:
    return texts()[: PLAN.samples]


def typical(results: "pd.Series[int]") -> int:
    """The shortest English sentence with the median result, so that no example flatters."""
    middling = results.index[results == results.quantile(0.5, interpolation="lower")]
    return int(min(middling, key=lambda row: len(english()[row])))


def by_layer(
    encoder: Encoder, texts: Sequence[str], progress: Progress, pooling: str = PLAN.pooling
) -> Vectors:
    """[layer, text, dimension]."""
    vectors = encoder.embed_views(texts, encoder.views([pooling]), progress=progress)
    return vectors.transpose(1, 0, 2)
