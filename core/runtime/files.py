"""Writing files so that a reader sees the whole file or none of it."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL_SUFFIX = ".partial"
_ABANDONED_AFTER_SECONDS = 600


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` if the block succeeds, and is removed if it fails."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}{PARTIAL_SUFFIX}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        with suppress(OSError):  # or this would hide why the block failed
            scratch.unlink()


def sweep(folder: Path, pattern: str = f"*{PARTIAL_SUFFIX}") -> None:
    """Remove the scratch files of processes that were killed. Recent ones may still be in use."""
    with suppress(OSError):
        for scratch in folder.glob(pattern):
            if scratch.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                scratch.unlink()
