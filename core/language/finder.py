"""The language of each message: as its file states it, or else as it is detected."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Strings
from ..errors import BabelscopeError
from ..languages import UNDETERMINED
from ..progress import Progress
from ..tables import Messages

if TYPE_CHECKING:
    from .detector import LanguageDetector

UNDETECTED = ""
"""The language of a message that has not been looked at yet."""


class LanguageFinder:
    """Loads language detection only once a message needs it. Scoring can go on without it."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._detector: LanguageDetector | None = None
        self._tried = False

    def complete(self, texts: Strings, stated: Strings, progress: Progress) -> Strings:
        languages, missing = stated.copy(), stated == UNDETECTED
        if missing.any():
            languages[missing] = self._detect(texts[missing].tolist(), progress)
        return languages

    def _detect(self, texts: list[str], progress: Progress) -> list[str]:
        from .detector import LanguageDetector

        if not self._tried:
            self._tried = True
            try:
                self._detector = LanguageDetector.load(progress=progress)
            except BabelscopeError as error:
                self._warn(f"Languages are left undetermined. {error}")
        if self._detector is None:
            return [UNDETERMINED] * len(texts)
        return self._detector.detect(texts)["language"].tolist()


def stated_languages(messages: Messages) -> Strings:
    """The file's own word on a language stands. Where it has none, detection will fill in."""
    stated = np.array(messages.languages or [UNDETECTED] * len(messages.texts), dtype=object)
    stated[stated == UNDETERMINED] = UNDETECTED
    return stated
