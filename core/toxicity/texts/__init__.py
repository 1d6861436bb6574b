"""Model-written word lists, examples and templates. None of them is trained on."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

OPENING = "Honestly, you are the most boring person I have ever met."
"""Unkind, but fit for a projector."""


@cache
def written(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


def examples(*, offensive: bool) -> dict[str, str]:
    """Messages to try with one click. The offensive ones are given only on request."""
    return _section("messages", offensive)


def translations(*, offensive: bool) -> dict[str, dict[str, str]]:
    """Each message by language."""
    return _section("translations", offensive)


def _section(name: str, offensive: bool) -> dict[str, Any]:
    section = written("examples")[name]
    return dict(section["mild"] | (section["offensive"] if offensive else {}))
