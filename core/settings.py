"""Environment variables, read each time they are needed."""

import math
import os
from pathlib import Path

import platformdirs

from .errors import BabelscopeError

MAX_SEED = 2**32 - 1  # the most that scikit-learn takes


def cache_folder() -> Path:
    chosen = os.environ.get("BABELSCOPE_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("babelscope")


def mirror() -> str | None:
    return os.environ.get("BABELSCOPE_MIRROR") or None


def device() -> str:
    return os.environ.get("BABELSCOPE_DEVICE") or "auto"


def disk_cache_bytes() -> int:
    return _gigabytes("BABELSCOPE_DISK_CACHE_GB", default=10)


def memory_cache_bytes() -> int:
    return _gigabytes("BABELSCOPE_MEMORY_CACHE_GB", default=0.5)


def _gigabytes(variable: str, default: float) -> int:
    value = os.environ.get(variable) or default
    try:
        size = float(value)
    except ValueError:
        size = math.nan
    if not 0 <= size < math.inf:
        raise BabelscopeError(f"{variable} is '{value}'. Set it to a size in GB, such as 2.5.")
    return int(size * 1e9)
