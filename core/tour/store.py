"""Small results kept on disk. Whatever goes wrong here costs only recomputation."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import settings
from ..files import atomic_path
from ..model import cache

_VERSION = 2  # raise it when the same model, texts and settings would give other measurements


def read(inputs: object) -> Any:
    """What was written for these inputs, whose `repr` must spell them out. None if it is lost."""
    path = _path(inputs)
    with suppress(OSError):
        checksum, _, body = path.read_bytes().partition(b"\n")
        if checksum == _checksum(path, body):
            return json.loads(body)
    return None


def write(inputs: object, value: object) -> None:
    path, body = _path(inputs), json.dumps(value).encode()
    with suppress(OSError), atomic_path(path) as scratch:
        scratch.write_bytes(_checksum(path, body) + b"\n" + body)


def _path(inputs: object) -> Path:
    key = hashlib.blake2b(repr((_VERSION, inputs)).encode(), digest_size=16).hexdigest()
    # Cleared with the embeddings, but not one of their shards, so a large run cannot push it out.
    return settings.cache_folder() / cache.FOLDER / "story" / f"{key}.kept"


def _checksum(path: Path, body: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + body).hexdigest().encode()
