"""The one cache, in memory and on disk. Whatever goes wrong here costs only recomputation.

An entry is a safetensors file of named arrays, each with a checksum, so nothing in the folder can
run code. diskcache would unpickle what it finds there, and with an entry for each text it reads
one layer of 2,000 sentences 40 times as slowly.
"""

import functools
import glob
import json
import logging
import os
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from xxhash import xxh3_64, xxh3_128_hexdigest

from .. import settings
from ..errors import first_line
from .files import PARTIAL_SUFFIX, atomic_path, sweep

Arrays = dict[str, NDArray[Any]]

FOLDER = "embeddings"
SUFFIX = ".safetensors"
_UNCAPPED_SUFFIX = ".kept"
_JSON = ".json"  # the array that holds the rest of a result
_HEADROOM = 0.1  # of the cap: what a trim leaves free, and what may be written before the next
_DAMAGE = (OSError, SafetensorError, KeyError, TypeError, ValueError)
_log = logging.getLogger(__name__)


class Cache:
    """Entries are named `group/file`. Threads may share a cache, and processes its folder."""

    def __init__(self, root: Path, disk_bytes: int, memory_bytes: int) -> None:
        self._root, self._disk_bytes = root, disk_bytes
        self._room = 0.0
        self._memory: LRUCache[tuple[str, str], NDArray[Any]] = LRUCache(
            memory_bytes, getsizeof=lambda array: array.nbytes
        )
        self._lock = threading.Lock()
        self._warned = False

    def entries(self, group: str) -> set[str]:
        """Those on disk, whoever wrote them, and those that are still in memory."""
        with self._lock:
            found = {entry for entry, _ in self._memory if entry.startswith(f"{group}/")}
        with suppress(OSError), os.scandir(self._root / group) as files:
            found.update(f"{group}/{file.name}" for file in files if file.name.endswith(SUFFIX))
        return found

    def names(self, entry: str) -> list[str]:
        """Of the arrays in its file. There are none if that is gone or damaged."""
        with suppress(*_DAMAGE), safe_open(self._root / entry, "numpy") as file:
            return list(file.keys())
        return []

    def read(self, entry: str, names: Collection[str]) -> Arrays | None:
        """Only these arrays, which must not be changed. None if the file is gone or damaged."""
        with self._lock:
            found = {n: self._memory[entry, n] for n in names if (entry, n) in self._memory}
        if not (missing := [name for name in names if name not in found]):
            return found
        path = self._root / entry
        with suppress(*_DAMAGE):
            with safe_open(path, "numpy", backend="pread") as file:
                checksums = file.metadata()
                # Not held in memory: the system's own cache of the file does that.
                found |= {name: file.get_tensor(name) for name in missing}
            if all(checksums[n] == _checksum(entry, n, found[n]) for n in missing):
                with suppress(OSError):
                    os.utime(path)  # marks it as recently used
                return found
        _discard(path)
        return None

    def hold(self, entry: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Keep these in memory."""
        with self._lock:
            for name, array in arrays.items():
                if array.nbytes <= self._memory.maxsize:
                    # Copied, or the last slice of a batch to be evicted would keep it all alive.
                    self._memory[entry, name] = array.copy()

    def save(self, entry: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        checksums = {name: _checksum(entry, name, array) for name, array in arrays.items()}
        try:
            with atomic_path(self._root / entry) as scratch:
                written = scratch.write_bytes(save(arrays, checksums))
        except OSError as error:
            if not self._warned:
                self._warned = True
                _log.warning(
                    f"Cannot write to {self._root} ({first_line(error)}), so results are kept "
                    "in memory only. Free some space, or point BABELSCOPE_CACHE elsewhere."
                )
            return
        with self._lock:
            self._room -= written
            if self._room >= 0:
                return
            self._room = self._disk_bytes * _HEADROOM
        self._trim(self._disk_bytes * (1 - _HEADROOM))

    def _trim(self, limit: float) -> None:
        """Removes what was used longest ago. It counts what other processes wrote too."""
        sweep(self._root, f"*/*{PARTIAL_SUFFIX}")
        files = []
        # Another process may be trimming or clearing. Path.glob raises if a folder goes meanwhile.
        for name in glob.glob(f"*/*{SUFFIX}", root_dir=self._root):  # noqa: PTH207
            with suppress(OSError):
                stat = (path := self._root / name).stat()
                files.append((stat.st_mtime_ns, stat.st_size, path))
        total = sum(size for _, size, _ in files)
        for _, size, path in sorted(files):
            if total <= limit:
                break
            _discard(path)
            total -= size


_cache_for = functools.lru_cache(maxsize=1)(Cache)


def shared_cache() -> Cache:
    """The cache that the settings describe."""
    return _cache_for(
        settings.cache_folder() / FOLDER, settings.disk_cache_bytes(), settings.memory_cache_bytes()
    )


@dataclass(frozen=True)
class Store:
    """Finished results of one kind in the shared cache, found by their inputs.

    The `repr` of the inputs must spell them out in full. A result is a dictionary, each of whose
    values is an array of numbers or whatever JSON can hold.
    """

    name: str
    version: int
    """Raise it when the same inputs would give another result."""
    capped: bool = True
    """False for small results that a large run must not push out."""

    def get(self, inputs: object) -> dict[str, Any] | None:
        cache, entry = shared_cache(), self._entry(inputs)
        if (found := cache.read(entry, [_JSON])) is None:
            return None
        result, names = json.loads(found[_JSON].tobytes())
        if (arrays := cache.read(entry, names)) is None:
            return None
        return {**result, **{name: array.copy() for name, array in arrays.items()}}

    def put(self, inputs: object, result: Mapping[str, Any], *, on_disk: bool = True) -> None:
        """What comes of a user's own text is kept in memory alone, with `on_disk=False`."""
        cache, entry = shared_cache(), self._entry(inputs)
        arrays = {name: part for name, part in result.items() if isinstance(part, np.ndarray)}
        rest = {name: part for name, part in result.items() if name not in arrays}
        arrays[_JSON] = np.frombuffer(json.dumps([rest, list(arrays)]).encode(), np.uint8)
        cache.hold(entry, arrays)
        if on_disk:
            cache.save(entry, arrays)

    def remembered(
        self, inputs: object, compute: Callable[[], Mapping[str, Any]], *, on_disk: bool = True
    ) -> Mapping[str, Any]:
        """What `compute` gives for these inputs. It is called only if that is not known yet."""
        result: Mapping[str, Any] | None = self.get(inputs)
        if result is None:
            self.put(inputs, result := compute(), on_disk=on_disk)
        return result

    def _entry(self, inputs: object) -> str:
        key = xxh3_128_hexdigest(repr((self.version, inputs)).encode())
        return f"{self.name}/{key}{SUFFIX if self.capped else _UNCAPPED_SUFFIX}"


def _checksum(entry: str, name: str, array: NDArray[Any]) -> str:
    checksum = xxh3_64(f"{entry} {name} {array.dtype} {array.shape}".encode())
    checksum.update(array.data)
    return checksum.hexdigest()


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
