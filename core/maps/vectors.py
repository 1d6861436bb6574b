"""A map's vectors. A large map of an early layer is spared the later ones."""

from functools import partial

import numpy as np

from ..arrays import Vectors
from ..model.encoder import Encoder
from ..model.uncached import embed_uncached
from ..model.views import View
from ..progress import Progress, part_of
from .plan import MapPlan
from .store import Arrays, remembered

_LARGE = 10_000  # sentences
_PORTION = 4000


def embedded(
    encoder: Encoder, texts: list[str], view: View, plan: MapPlan, progress: Progress
) -> Vectors:
    max_tokens, depth = plan.max_tokens, None if plan.every_layer else view.layer
    if len(texts) < _LARGE or view.layer > encoder.last_layer // 3:
        return encoder.embed_views(
            texts, [view], depth=depth, max_tokens=max_tokens, progress=progress
        )[:, 0]

    # Cached in a few large portions. Thousands of small ones would fragment the heap by gigabytes.
    def embed(start: int, portion: list[str]) -> Arrays:
        step = part_of(progress, "Embedding", start / _PORTION, -(-len(texts) // _PORTION))
        return {"vectors": embed_uncached(encoder, portion, view, max_tokens, step)}

    vectors = np.empty((len(texts), encoder.width), np.float32)
    for start in range(0, len(texts), _PORTION):
        portion = texts[start : start + _PORTION]
        inputs = encoder.fingerprint, view, portion, max_tokens
        kept = remembered(inputs, partial(embed, start, portion), on_disk=True)
        vectors[start : start + _PORTION] = kept["vectors"]
    return vectors
