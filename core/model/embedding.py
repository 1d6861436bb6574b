"""Filling an array with vectors: from the cache where it has them, and from the model elsewhere."""

import hashlib
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Vectors
from ..progress import Progress
from .cache import Found, shared_cache
from .tokens import TokenIds, truncated
from .views import View

if TYPE_CHECKING:
    from .loading import LoadedModel

Pool = Callable[[list[TokenIds]], dict[View, Vectors]]
_PORTION = 2048  # texts


class Embedding:
    """One request. While the model runs, the next texts are tokenised and the last batch saved."""

    def __init__(self, model: "LoadedModel", pool: Pool, views: Sequence[View], limit: int) -> None:
        self._model, self._pool, self._limit = model, pool, limit
        self._names = [str(view) for view in views]
        self._cache = shared_cache()
        self._row_of: dict[TokenIds, int] = {}
        self._saves: deque[Future[None]] = deque()
        self._aside = ThreadPoolExecutor(2)
        self.cut = 0
        """How many of the texts were past the token limit."""

    def run(self, texts: Sequence[str], progress: Progress) -> Vectors:
        """A float32 array [text, view, dimension]."""
        shape = len(texts), len(self._names), self._model.backbone.config.hidden_size
        self._vectors = np.empty(shape, np.float32)
        self._cache.refresh(self._model.fingerprint)
        encode = self._model.tokenizer.encode
        firsts, done, total = [], 0, 0
        with self._aside:
            portion = encode(texts[:_PORTION])
            for start in range(0, len(texts), _PORTION):
                end = start + len(portion)
                coming = self._aside.submit(encode, texts[end : end + _PORTION])
                self.cut += sum(len(ids) > self._limit for ids in portion)
                portion = [truncated(ids, self._limit) for ids in portion]
                new = [ids for ids in dict.fromkeys(portion) if ids not in self._row_of]
                firsts += [self._row_of.setdefault(ids, n) for n, ids in enumerate(portion, start)]

                missing = self._fill_from_cache(new)
                total += sum(map(len, missing))
                expected = total * len(texts) / end  # if the rest is like what has been read
                progress("Embedding", done, expected)
                for _, tokens in self._model.batcher.run(missing, self._fill_from_model):
                    self._await_saves(but=1)  # or a slow disk would let batches pile up in memory
                    done += tokens
                    progress("Embedding", done, expected)
                portion = coming.result()
            self._await_saves(but=0)
        for row, first in enumerate(firsts):
            if first != row:
                self._vectors[row] = self._vectors[first]
        return self._vectors

    def _fill_from_cache(self, sequences: list[TokenIds]) -> list[TokenIds]:
        """Returns those that it does not have."""

        def copy(read: Callable[[], Found | None]) -> list[int]:
            places, found = read() or ([], {})
            if places:
                self._fill((sequences[place] for place in places), found)
            return places

        readers = self._cache.readers(self._model.fingerprint, _keys(sequences), self._names)
        held = set(chain.from_iterable(self._aside.map(copy, readers)))
        return [ids for place, ids in enumerate(sequences) if place not in held]

    def _fill_from_model(self, batch: list[TokenIds]) -> int:
        # Another thread may have embedded these while this one waited for its turn.
        if new := self._fill_from_cache(batch):
            found = {str(view): vectors for view, vectors in self._pool(new).items()}
            save = self._cache.hold(self._model.fingerprint, _keys(new), found)
            self._saves.append(self._aside.submit(save))
            self._fill(new, found)
        return sum(map(len, batch))

    def _fill(self, sequences: Iterable[TokenIds], found: dict[str, Vectors]) -> None:
        rows = np.array([self._row_of[ids] for ids in sequences])
        for column, name in enumerate(self._names):
            self._vectors[rows, column] = found[name]

    def _await_saves(self, but: int) -> None:
        while len(self._saves) > but:
            self._saves.popleft().result()


def _keys(sequences: list[TokenIds]) -> list[str]:
    """Made of tokens and not text, so that a new token limit re-embeds only what it cuts."""
    return [hashlib.blake2b(array("i", ids), digest_size=16).hexdigest() for ids in sequences]
