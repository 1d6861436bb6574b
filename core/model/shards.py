"""The cache's files. A shard is one batch: a safetensors file with one tensor for each view."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from xxhash import xxh3_64

from ..arrays import Vectors
from ..files import PARTIAL_SUFFIX, atomic_path, sweep

SUFFIX = ".safetensors"
_DAMAGE = (OSError, SafetensorError, KeyError, TypeError, ValueError)


def write(path: Path, keys: Sequence[str], views: Mapping[str, Vectors]) -> int:
    """Returns the file's size."""
    joined = ",".join(keys)
    checksums = {view: _checksum(joined, view, vectors) for view, vectors in views.items()}
    with atomic_path(path) as scratch:
        return scratch.write_bytes(save(dict(views), {"keys": joined, **checksums}))


def read_contents(path: Path) -> tuple[list[str], list[str]]:
    """The key of each row, and the views; none if the file is gone or damaged."""
    try:
        with safe_open(path, "numpy") as file:
            return str(file.metadata()["keys"]).split(","), file.keys()
    except _DAMAGE:
        discard(path)
        return [], []


def read_views(path: Path, views: Sequence[str]) -> dict[str, Vectors] | None:
    """Only these views are read. None if the file is gone or damaged."""
    with suppress(*_DAMAGE):
        with safe_open(path, "numpy", backend="pread") as file:
            metadata = file.metadata()
            found = {view: file.get_tensor(view) for view in views}
        if all(metadata[view] == _checksum(metadata["keys"], view, found[view]) for view in views):
            with suppress(OSError):
                os.utime(path)  # marks it as recently used
            return found
    discard(path)
    return None


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def trim(root: Path, limit: float) -> None:
    """Remove the least recently used shards until `limit` bytes are left."""
    sweep(root, f"*/*{PARTIAL_SUFFIX}")
    shards = []
    for path in root.glob(f"*/*{SUFFIX}"):
        with suppress(OSError):  # another process may be trimming too
            stat = path.stat()
            shards.append((stat.st_mtime_ns, stat.st_size, path))
    total = sum(size for _, size, _ in shards)
    for _, size, path in sorted(shards):
        if total <= limit:
            break
        discard(path)
        total -= size


def _checksum(keys: str, view: str, vectors: Vectors) -> str:
    checksum = xxh3_64(f"{keys} {view} {vectors.dtype} {vectors.shape}".encode())
    checksum.update(vectors.data)
    return checksum.hexdigest()
