"""Embeddings kept in memory and on disk. Whatever goes wrong here costs only recomputation."""

import functools
import logging
import threading
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from cachetools import LRUCache

from .. import settings
from ..arrays import Vectors
from ..errors import first_line
from . import shards

FOLDER = "embeddings"
_VERSION = 1  # raise it when the same weights and tokens would give other vectors or files
_TRIM_TO = 0.9  # of the cap, so that a full cache is not scanned after every batch
_log = logging.getLogger(__name__)


class EmbeddingCache:
    """Maps a model's fingerprint, a text's key and a view such as `mean.8` to one vector."""

    def __init__(self, root: Path, disk_bytes: int, memory_bytes: int) -> None:
        self._root = root
        self._disk_bytes = disk_bytes
        self._disk_used: int | None = None
        self._memory: LRUCache[tuple[Path, str], Vectors] = LRUCache(
            memory_bytes, getsizeof=lambda vectors: vectors.nbytes
        )
        self._places: defaultdict[Path, dict[str, tuple[Path, int]]] = defaultdict(dict)
        self._indexed: set[Path] = set()
        self._lock = threading.Lock()
        self._warned = False

    def refresh(self, model: str) -> None:
        """Take in what earlier runs and other processes have stored."""
        with self._lock, suppress(OSError):
            for shard in set(self._folder(model).glob(f"*{shards.SUFFIX}")) - self._indexed:
                self._index(shard, shards.read_keys(shard))

    def get(
        self, model: str, keys: Sequence[str], views: Sequence[str]
    ) -> Iterator[tuple[list[int], dict[str, Vectors]]]:
        """Yield positions in `keys` with their vectors, shard by shard. Misses are left out."""
        for shard, (positions, rows) in self._locate(self._folder(model), keys).items():
            if (found := self._read(shard, views)) is not None:
                yield positions, {view: found[view][rows] for view in views}

    def put(self, model: str, keys: Sequence[str], views: Mapping[str, Vectors]) -> None:
        shard = self._folder(model) / f"{uuid.uuid4().hex}{shards.SUFFIX}"
        with self._lock:
            self._index(shard, keys)
            self._remember(shard, views)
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

    def _locate(self, folder: Path, keys: Sequence[str]) -> dict[Path, tuple[list[int], list[int]]]:
        located: dict[Path, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        with self._lock:
            places = self._places[folder]
            for position, key in enumerate(keys):
                if key in places:
                    shard, row = places[key]
                    located[shard][0].append(position)
                    located[shard][1].append(row)
        return located

    def _index(self, shard: Path, keys: Sequence[str]) -> None:
        self._indexed.add(shard)
        self._places[shard.parent].update({key: (shard, row) for row, key in enumerate(keys)})

    def _read(self, shard: Path, views: Sequence[str]) -> dict[str, Vectors] | None:
        with self._lock:
            found = {v: self._memory[shard, v] for v in views if (shard, v) in self._memory}
        if missing := [view for view in views if view not in found]:
            if (stored := shards.read_views(shard, missing)) is None:
                return None
            with self._lock:
                self._remember(shard, stored)
            found |= stored
        return found

    def _remember(self, shard: Path, views: Mapping[str, Vectors]) -> None:
        for view, vectors in views.items():
            if vectors.nbytes <= self._memory.maxsize:
                self._memory[shard, view] = vectors

    def _count(self, written: int) -> None:
        with self._lock:
            if self._disk_used is None:
                self._disk_used = shards.trim(self._root, self._disk_bytes)
            else:
                self._disk_used += written
            if self._disk_used > self._disk_bytes:
                self._disk_used = shards.trim(self._root, self._disk_bytes * _TRIM_TO)


_cache_for = functools.lru_cache(maxsize=1)(EmbeddingCache)


def shared_cache() -> EmbeddingCache:
    """The cache that the settings describe, one for all models."""
    return _cache_for(
        settings.cache_folder() / FOLDER, settings.disk_cache_bytes(), settings.memory_cache_bytes()
    )
