"""Filling an array with vectors: from the cache where it has them, and from the model elsewhere.

Each batch becomes one shard in the cache, with an array for each view and one of the texts' keys.
"""

import functools
import hashlib
import sys
import threading
import uuid
from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arrays import Vectors
from ..progress import Progress
from ..runtime.cache import SUFFIX, Arrays, Cache, shared_cache
from .tokens import TokenIds, truncated
from .views import View

if TYPE_CHECKING:
    from .loading import LoadedModel

Pool = Callable[[list[TokenIds]], dict[View, Vectors]]
Found = tuple[list[int], Arrays]
"""Positions among the keys that were asked for, and their vectors by view."""

_VERSION = 2  # raise it when the same weights and tokens would give other vectors or files
_KEYS = "keys"
_PORTION = 2048  # texts


class Reading(NamedTuple):
    """How texts become tokens."""

    encode: Callable[[Sequence[str]], list[TokenIds]]
    limit: int

    def tokens(self, texts: Sequence[str]) -> list[TokenIds]:
        return [truncated(ids, self.limit) for ids in self.encode(texts)]


class Shards:
    """Which of one model's shards holds each text."""

    def __init__(self, cache: Cache, fingerprint: str) -> None:
        self._cache, self._group = cache, f"{fingerprint}-v{_VERSION}"
        # A shard from a pass that stopped early lacks the upper layers.
        self._views: dict[str, tuple[str, ...]] = {}
        self._places: dict[bytes, tuple[str, int]] = {}
        self._lock = threading.Lock()

    def refresh(self) -> None:
        """Take in what earlier runs and other processes have stored, or removed."""
        with self._lock:
            present = self._cache.entries(self._group)
            self._forget(self._views.keys() - present)
            for shard in present - self._views.keys():
                if found := self._cache.read(shard, [_KEYS]):
                    self._index(shard, map(bytes, found[_KEYS]), self._cache.names(shard))

    def readers(self, keys: Sequence[bytes], views: Sequence[str]) -> list[Callable[[], Found]]:
        """A call for each shard that has some of these texts, for threads to share out."""
        located: defaultdict[str, dict[int, int]] = defaultdict(dict)
        with self._lock:
            for position, key in enumerate(keys):
                if place := self._places.get(key):
                    shard, row = place
                    located[shard][row] = position
            deep_enough = [shard for shard in located if set(views) <= set(self._views[shard])]
        return [functools.partial(self._read, s, located[s], views) for s in deep_enough]

    def add(self, keys: Sequence[bytes], views: Arrays) -> Callable[[], None]:
        """Keeps these in memory. Returns the slower call that saves them to disk."""
        shard = f"{self._group}/{uuid.uuid4().hex}{SUFFIX}"
        with self._lock:
            self._cache.hold(shard, views)
            self._index(shard, keys, views)
        rows = np.frombuffer(b"".join(keys), np.uint8).reshape(len(keys), -1)
        return functools.partial(self._cache.save, shard, {_KEYS: rows, **views})

    def _read(self, shard: str, position_of_row: dict[int, int], views: Sequence[str]) -> Found:
        if (found := self._cache.read(shard, views)) is None:
            with self._lock:  # or it could hide a shallower shard that replaces it
                self._forget({shard})
            return [], {}
        rows = sorted(position_of_row)
        if len(rows) < len(found[views[0]]):
            found = {view: vectors[rows] for view, vectors in found.items()}
        return [position_of_row[row] for row in rows], found

    def _index(self, shard: str, keys: Iterable[bytes], names: Iterable[str]) -> None:
        """Of two shards with the same text, the deeper one counts, and of equals the later."""
        self._views[shard] = views = tuple(sys.intern(name) for name in names if name != _KEYS)
        for row, key in enumerate(keys):
            if key not in self._places or len(self._views[self._places[key][0]]) <= len(views):
                self._places[key] = shard, row

    def _forget(self, shards: Collection[str]) -> None:
        """Or the index would grow for as long as a server runs."""
        if shards:
            self._views = {name: held for name, held in self._views.items() if name not in shards}
            self._places = {key: at for key, at in self._places.items() if at[0] not in shards}


_shards_for = functools.lru_cache(maxsize=16)(Shards)


class Embedding:
    """One request. While the model runs, the next texts are tokenised and the last batch saved."""

    def __init__(
        self, model: "LoadedModel", pool: Pool, reading: Reading, outputs: Mapping[View, Vectors]
    ) -> None:
        """Each of `outputs` is an array [text, dimension] to fill."""
        self._model, self._pool, self._reading = model, pool, reading
        self._outputs = {str(view): vectors for view, vectors in outputs.items()}
        self._shards = _shards_for(shared_cache(), model.fingerprint)
        self._row_of: dict[TokenIds, int] = {}
        self._saves: deque[Future[None]] = deque()
        self._aside = ThreadPoolExecutor(2)
        self.cut = 0
        """How many of the texts were past the token limit."""

    def run(self, texts: Sequence[str], progress: Progress) -> None:
        self._shards.refresh()
        encode, limit = self._reading
        firsts, done, total = [], 0, 0
        with self._aside:
            portion = encode(texts[:_PORTION])
            for start in range(0, len(texts), _PORTION):
                end = start + len(portion)
                coming = self._aside.submit(encode, texts[end : end + _PORTION])
                self.cut += sum(len(ids) > limit for ids in portion)
                portion = [truncated(ids, limit) for ids in portion]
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
        repeats = [row for row, first in enumerate(firsts) if first != row]
        for vectors in self._outputs.values():
            vectors[repeats] = vectors[[firsts[row] for row in repeats]]

    def _fill_from_cache(self, sequences: list[TokenIds]) -> list[TokenIds]:
        """Returns those that it does not have."""

        def copy(read: Callable[[], Found]) -> list[int]:
            places, found = read()
            if places:
                self._fill((sequences[place] for place in places), found)
            return places

        readers = self._shards.readers(_keys(sequences), list(self._outputs))
        held = set(chain.from_iterable(self._aside.map(copy, readers)))
        return [ids for place, ids in enumerate(sequences) if place not in held]

    def _fill_from_model(self, batch: list[TokenIds]) -> int:
        # Another thread may have embedded these while this one waited for its turn.
        if new := self._fill_from_cache(batch):
            found = {str(view): vectors for view, vectors in self._pool(new).items()}
            save = self._shards.add(_keys(new), found)
            self._saves.append(self._aside.submit(save))
            self._fill(new, found)
        return sum(map(len, batch))

    def _fill(self, sequences: Iterable[TokenIds], found: dict[str, Vectors]) -> None:
        rows = np.array([self._row_of[ids] for ids in sequences])
        for name, vectors in self._outputs.items():
            vectors[rows] = found[name]

    def _await_saves(self, but: int) -> None:
        while len(self._saves) > but:
            self._saves.popleft().result()


def _keys(sequences: list[TokenIds]) -> list[bytes]:
    """Made of tokens and not text, so that a new token limit re-embeds only what it cuts."""
    return [hashlib.blake2b(array("i", ids), digest_size=16).digest() for ids in sequences]
