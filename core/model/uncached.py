"""One view of some texts, from only the layers that it needs, with no trace in the cache."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Vectors
from ..progress import Progress, silent
from .encoder import Encoder
from .tokens import TokenIds
from .views import View


def embed_uncached(
    encoder: Encoder,
    texts: Sequence[str],
    view: View,
    max_tokens: int | None = None,
    progress: Progress = silent,
) -> Vectors:
    """A float32 array [text, dimension]."""
    sequences = encoder._tokenize(texts, max_tokens)

    def pool(batch: list[TokenIds]) -> Vectors:
        return encoder._pool(batch, view.layer)[view]

    vectors = np.empty((len(texts), encoder.width), np.float32)
    done, total = 0, sum(map(len, sequences))
    for rows, found in encoder._model.batcher.run(sequences, pool):
        vectors[rows] = found
        done += sum(len(sequences[row]) for row in rows)
        progress("Embedding", done, total)
    return vectors
