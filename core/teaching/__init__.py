"""Teaching a detector from corrections, without forgetting. None of these names imports torch."""

from .lesson import Taught, compared, guard_rows, review_rows, teach
from .outcome import ALL_LANGUAGES, CORRECTIONS, GUARD, HELD_OUT, Outcome, right
from .pupil import Pupil

__all__ = [
    "ALL_LANGUAGES",
    "CORRECTIONS",
    "GUARD",
    "HELD_OUT",
    "Outcome",
    "Pupil",
    "Taught",
    "compared",
    "guard_rows",
    "review_rows",
    "right",
    "teach",
]
