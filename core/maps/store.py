"""Finished maps and their costly parts, kept so that a rehearsed map never waits."""

import hashlib
import io
import threading
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from ..model.cache import shared_cache
from .neighbours import Neighbourhoods
from .projection import Projection

Arrays = dict[str, NDArray[Any]]

_SHELF = "maps"  # in the embedding cache, whose cap, checksums and clearing it shares
_VERSION = 1  # raise it when the same settings would give another map
_private: LRUCache[str, bytes] = LRUCache(64_000_000, getsizeof=len)
_lock = threading.Lock()


def remembered(inputs: object, compute: Callable[[], Arrays], *, on_disk: bool) -> Arrays:
    """What `compute` gives for these inputs, whose `repr` must spell them out in full."""
    key = hashlib.blake2b(repr((_VERSION, inputs)).encode(), digest_size=16).hexdigest()
    if (packed := _read(key, on_disk)) is None:
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **compute())
        _write(key, packed := file.getvalue(), on_disk)
    return dict(np.load(io.BytesIO(packed)))


def remembered_projection(
    inputs: object, compute: Callable[[], Projection], *, on_disk: bool
) -> Projection:
    def flattened() -> Arrays:
        parts = dict(vars(compute()))
        parts |= vars(parts.pop("neighbourhoods"))
        return {name: np.asarray(part) for name, part in parts.items()}

    kept = remembered(inputs, flattened, on_disk=on_disk)
    *lists, trustworthiness = (kept[field.name] for field in fields(Neighbourhoods))
    queries, on_map, in_vectors = lists
    return Projection(
        kept["coordinates"],
        Neighbourhoods(queries, on_map, in_vectors, float(trustworthiness)),
        str(kept["method"]),
        tuple(map(str, kept["notes"])),
    )


def _read(key: str, on_disk: bool) -> bytes | None:
    if not on_disk:
        with _lock:
            return _private.get(key)
    shared_cache().refresh(_SHELF)
    found = (
        views["packed"].tobytes() for _, views in shared_cache().get(_SHELF, [key], ["packed"])
    )
    return next(found, None)


def _write(key: str, packed: bytes, on_disk: bool) -> None:
    if on_disk:
        row: NDArray[Any] = np.frombuffer(packed, np.uint8)[None]
        shared_cache().put(_SHELF, [key], {"packed": row})
    elif len(packed) <= _private.maxsize:
        with _lock:
            _private[key] = packed
