"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Takes the stage, the work done and the stage's total (0 if unknown). Raising stops the work."""


def silent(stage: str, done: float, total: float) -> None:
    pass


def labelled(progress: Progress, label: str) -> Progress:
    """Say which part of a larger piece of work the stages belong to."""
    return lambda stage, done, total: progress(f"{label}: {stage}", done, total)
