"""Model-written word lists, examples and templates. None of them is trained on."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def written(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))
