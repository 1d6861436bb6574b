"""Embeddings kept in memory and on disk. Whatever goes wrong here costs only recomputation."""

import functools
import logging
import os
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from cachetools import LRUCache

from .. import settings
from ..arrays import Vectors
from ..errors import first_line
from . import shards
from .cache_index import CacheIndex

Found = tuple[list[int], dict[str, Vectors]]
FOLDER = "embeddings"
_VERSION = 1  # raise it when the same weights and tokens would give other vectors or files
_HEADROOM = 0.1  # of the cap: what a trim leaves free, and what may be written before the next
_log = logging.getLogger(__name__)


class EmbeddingCache:
    """Maps a model's fingerprint, a text's key and a view such as `mean.8` to one vector."""

    def __init__(self, root: Path, disk_bytes: int, memory_bytes: int) -> None:
        self._root = root
        self._disk_bytes = disk_bytes
        self._room = 0.0
        self._memory: LRUCache[tuple[Path, str], Vectors] = LRUCache(
            memory_bytes, getsizeof=lambda vectors: vectors.nbytes
        )
        self._indexes: defaultdict[str, CacheIndex] = defaultdict(CacheIndex)
        self._lock = threading.Lock()
        self._warned = False

    def refresh(self, model: str) -> None:
        """Take in what earlier runs and other processes have stored, or removed."""
        folder, stored = self._folder(model), set[str]()
        with self._lock:
            index = self._indexes[model]
            with suppress(OSError), os.scandir(folder) as files:
                stored.update(file.name for file in files if file.name.endswith(shards.SUFFIX))
            if unstored := index.views.keys() - stored:
                index.remove(unstored - {shard.name for shard, _ in self._memory})
            for name in stored - index.views.keys():
                index.add(name, *shards.read_contents(folder / name))

    def get(self, model: str, keys: Sequence[str], views: Sequence[str]) -> Iterator[Found]:
        """Yield positions in `keys` with their vectors, shard by shard. Misses are left out.

        The arrays may be the cache's own, and must not be changed.
        """
        return filter(None, (read() for read in self.readers(model, keys, views)))

    def readers(
        self, model: str, keys: Sequence[str], views: Sequence[str]
    ) -> list[Callable[[], Found | None]]:
        """`get` as a call for each shard, for threads to share out. A lost shard gives None."""
        with self._lock:
            located = self._indexes[model].locate(keys, views)

        def read(name: str, positions: list[int], rows: list[int]) -> Found | None:
            if (found := self._read(self._folder(model) / name, views)) is None:
                with self._lock:  # or it could hide a shallower shard that replaces it
                    self._indexes[model].remove({name})
                return None
            whole = rows == list(range(len(found[views[0]])))
            return positions, found if whole else {view: found[view][rows] for view in views}

        return [functools.partial(read, name, *at) for name, at in located.items()]

    def put(self, model: str, keys: Sequence[str], views: Mapping[str, Vectors]) -> None:
        self.hold(model, keys, views)()

    def hold(
        self, model: str, keys: Sequence[str], views: Mapping[str, Vectors]
    ) -> Callable[[], None]:
        """Keep these in memory. Returns the slower call that saves them to disk."""
        shard = self._folder(model) / f"{uuid.uuid4().hex}{shards.SUFFIX}"
        with self._lock:
            self._indexes[model].add(shard.name, keys, views)
            for view, vectors in views.items():
                if vectors.nbytes <= self._memory.maxsize:
                    # Copied, or the last view of a batch to be evicted would keep them all alive.
                    self._memory[shard, view] = vectors.copy()
        return functools.partial(self._save, shard, keys, views)

    def _save(self, shard: Path, keys: Sequence[str], views: Mapping[str, Vectors]) -> None:
        try:
            self._count(shards.write(shard, keys, views))
        except OSError as error:
            if not self._warned:
                self._warned = True
                _log.warning(
                    f"Cannot write to {self._root} ({first_line(error)}), so embeddings are kept "
                    "in memory only. Free some space, or point BABELSCOPE_CACHE elsewhere."
                )

    def _folder(self, model: str) -> Path:
        return self._root / f"{model}-v{_VERSION}"

    def _read(self, shard: Path, views: Sequence[str]) -> dict[str, Vectors] | None:
        with self._lock:
            found = {v: self._memory[shard, v] for v in views if (shard, v) in self._memory}
        if missing := [view for view in views if view not in found]:
            if (stored := shards.read_views(shard, missing)) is None:
                return None
            found |= stored  # not kept: the system's own cache of the file does that
        return found

    def _count(self, written: int) -> None:
        """A trim measures the folder afresh, so it also counts what other processes wrote."""
        with self._lock:
            self._room -= written
            if self._room >= 0:
                return
            self._room = room = self._disk_bytes * _HEADROOM
        shards.trim(self._root, self._disk_bytes - room)


_cache_for = functools.lru_cache(maxsize=1)(EmbeddingCache)


def shared_cache() -> EmbeddingCache:
    """The cache that the settings describe, one for all models."""
    return _cache_for(
        settings.cache_folder() / FOLDER, settings.disk_cache_bytes(), settings.memory_cache_bytes()
    )
