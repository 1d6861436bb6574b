"""Messages to try with one click. The offensive ones are given only on request."""

from typing import Any

from .texts import written

OPENING = "Honestly, you are the most useless person I have ever met."
"""Unkind, but fit for a projector."""


def examples(*, offensive: bool) -> dict[str, str]:
    return _section("messages", offensive)


def translations(*, offensive: bool) -> dict[str, dict[str, str]]:
    """Each message by language."""
    return _section("translations", offensive)


def _section(name: str, offensive: bool) -> dict[str, Any]:
    section = written("examples")[name]
    return dict(section["mild"] | (section["offensive"] if offensive else {}))
