"""What is in a model's files, and whether that is still what was downloaded."""

import functools
import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path

from ..runtime.cache import Store

_HASHES = Store("hashes", version=1, capped=False)


def digest(files: Iterable[Path]) -> str:
    """Changes whenever the content of one of the files does."""
    hashes = (_published_hash(path) or _sha256(path, _stamp(path)) for path in files)
    return hashlib.sha256("".join(hashes).encode()).hexdigest()[:24]


def is_damaged(path: Path) -> bool:
    """Whether a file in the hub's cache is no longer what the hub published."""
    if (expected := _published_hash(path)) is None:
        return False
    return not _is_intact(path, _stamp(path), expected)


def _stamp(path: Path) -> tuple[int, ...]:
    stat = path.stat()
    return stat.st_size, stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns


@functools.lru_cache(maxsize=256)
def _is_intact(path: Path, stamp: object, expected: str) -> bool:
    """Large files go by their SHA-256. What a small one goes by differs between mirrors."""
    if re.fullmatch("[0-9a-f]{64}", expected):
        return _sha256(path, stamp) == expected
    if path.suffix == ".json":
        try:
            json.loads(path.read_bytes())
        except ValueError:
            return False
    return True


def _published_hash(path: Path) -> str | None:
    """The hub's cache links each file to a blob that is named by its hash."""
    blob = path.readlink() if path.is_symlink() else None
    return blob.name if blob and blob.parent.name == "blobs" else None


@functools.lru_cache(maxsize=256)
def _sha256(path: Path, stamp: tuple[int, ...]) -> str:
    def compute() -> dict[str, str]:
        with path.open("rb") as file:
            return {"sha256": hashlib.file_digest(file, "sha256").hexdigest()}

    return str(
        (_HASHES.remembered((path, stamp), compute) if stamp[0] > 5e6 else compute())["sha256"]
    )
