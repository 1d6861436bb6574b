"""Text in, language out. It needs no torch, and keeps nothing of what it reads."""

import functools
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Booleans, Floats, Strings
from ..errors import BabelscopeError, operators_concern
from ..languages import UNDETERMINED, language_code, language_name
from ..progress import Progress, silent
from ..tables import Messages
from .cleaning import SCRIPTS, letters_by_script, telling_words
from .head import SHIPPED_HEAD, Head, Tokens

LEAST_CONFIDENCE = 0.5
"""A language is named only when it is likelier than all the others together."""
_LEAST_SCRIPT_SHARE = 0.1
_FEWEST_LATIN_LETTERS = 3
_TEXTS_AT_ONCE = 512
_MOST_CANDIDATES = 3
_LEAST_LISTED = 0.01
_SAME_LANGUAGE = {"no": "nb"}
UNDETECTED = ""
"""The language of a message that has not been looked at yet."""


class LanguageDetector:
    """Get one from `LanguageDetector.load`; threads may share it."""

    def __init__(self, head: Head) -> None:
        self._head = head
        self.languages = tuple(head.scripts)[:-1]
        self._writes = np.array([np.isin(SCRIPTS, used) for used in head.scripts.values()])

    @classmethod
    def load(
        cls, head: str | Path | None = None, *, progress: Progress = silent
    ) -> "LanguageDetector":
        """Needs no model and no network.

        Args:
            head: The file of a head that you trained. By default, the one in the package.
            progress: Called with a stage, the work done and its total.
        """
        progress("Loading language detection", 0, 0)
        with operators_concern("Language detection could not be loaded."):
            return cls(_shipped_head() if head is None else Head.read(Path(head)))

    def detect(
        self,
        texts: Iterable[str],
        *,
        candidates: Iterable[str] | None = None,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """A row a text: `language`, or `und`, and the `confidence` of its likeliest candidate.

        Args:
            texts: Strings. A missing value counts as an empty text.
            candidates: The codes or names of the languages to choose among. By default, all.
            progress: Called with a stage, the work done and its total.
        """
        return verdicts(self.probabilities(texts, candidates=candidates, progress=progress))

    def probabilities(
        self,
        texts: Iterable[str],
        *,
        candidates: Iterable[str] | None = None,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """A row a text and a column a candidate. What a row lacks of 1 is "no language at all".

        Args:
            texts: Strings. A missing value counts as an empty text.
            candidates: The codes or names of the languages to choose among. By default, all.
            progress: Called with a stage, the work done and its total.
        """
        texts, codes = _checked(texts), self.codes_of(candidates)
        columns = [self.languages.index(code) for code in codes]
        result = np.empty((len(texts), len(codes)), np.float32)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            progress("Detecting languages", start, len(texts))
            rows = slice(start, start + _TEXTS_AT_ONCE)
            result[rows] = self._probabilities(texts[rows], columns)
        return pd.DataFrame(result, columns=codes, copy=False)

    def codes_of(self, candidates: Iterable[str] | None) -> list[str]:
        """The codes for these codes or names. None stands for every language that it knows."""
        if candidates is None:
            return list(self.languages)
        spellings = candidates.split(",") if isinstance(candidates, str) else candidates
        codes = [_SAME_LANGUAGE.get(code, code) for code in map(language_code, spellings)]
        if not codes:
            raise BabelscopeError("The list of candidate languages is empty. Name at least one.")
        if unknown := [code for code in codes if code not in self.languages]:
            raise BabelscopeError(
                f"Language detection does not know {language_name(unknown[0])}. "
                f"Choose from: {', '.join(self.languages)}."
            )
        return list(dict.fromkeys(codes))

    def _probabilities(self, texts: Sequence[str], columns: list[int]) -> Floats:
        words, telling = zip(*map(telling_words, texts), strict=True)
        tokens, letters = Tokens.of(words, self._head.vocabulary), letters_by_script(words)
        scores = self._head.scores(tokens)
        logits = self._head.logits(scores, tokens.lengths)

        total = letters.sum(axis=1)
        possible: Booleans = (letters > _LEAST_SCRIPT_SHARE * total[:, None]) @ self._writes.T
        logits[~possible] = -np.inf
        logits[~possible.any(axis=1), -1] = 0
        # Noise is weighed against every language, so that narrowing does not make more of it.
        of_a_language = 1 - _softmax(logits)[:, -1]
        # A filler or a two-letter word may hint at a language, but is never enough to name one.
        tiny = (total < _FEWEST_LATIN_LETTERS) & (letters[:, SCRIPTS.index("Latin")] == total)
        of_a_language[tiny | ~np.array(telling)] *= LEAST_CONFIDENCE
        return _softmax(logits[:, columns]) * of_a_language[:, None]


def verdicts(probabilities: pd.DataFrame) -> pd.DataFrame:
    values = probabilities.to_numpy()
    best, confidence = probabilities.columns[values.argmax(axis=1)], values.max(axis=1)
    language = best.where(confidence > LEAST_CONFIDENCE, UNDETERMINED)
    return pd.DataFrame({"language": language, "confidence": confidence.astype(float).round(4)})


def findings(probabilities: pd.DataFrame, with_candidates: bool) -> pd.DataFrame:
    """`language` and `confidence`, and if asked `candidates`, such as `es 0.61, gl 0.20`."""
    found = verdicts(probabilities)
    if not with_candidates:
        return found
    values, codes = probabilities.to_numpy(), list(probabilities.columns)
    lists = [
        ", ".join(f"{codes[at]} {row[at]:.2f}" for at in top if row[at] >= _LEAST_LISTED)
        for row, top in zip(values, (-values).argsort(axis=1)[:, :_MOST_CANDIDATES], strict=True)
    ]
    return found.assign(candidates=pd.array(lists, dtype="str"))


@functools.cache
def _shipped_head() -> Head:
    return Head.read(SHIPPED_HEAD)


def _softmax(logits: Floats) -> Floats:
    """A row that is all minus infinity gives zeros."""
    top = np.nan_to_num(logits.max(axis=1, keepdims=True), neginf=0)
    odds = np.exp(logits - top)
    shares: Floats = odds / np.maximum(odds.sum(axis=1, keepdims=True), 1)
    return shares


def _checked(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise BabelscopeError("Language detection takes a list of texts. Put the one in a list.")
    checked = []
    for position, text in enumerate(texts):
        if not isinstance(text, str) and pd.isna(text) is not True:
            raise BabelscopeError(
                f"Item {position} is {text!r}, not text. Remove it or make it a string."
            )
        checked.append(text if isinstance(text, str) else "")
    return checked


def complete_languages(
    texts: Iterable[str], stated: Strings, least_confidence: float = 0
) -> Strings:
    """The stated languages, with those that are `UNDETECTED` filled in by detection."""
    languages, missing = stated.copy(), stated == UNDETECTED
    if missing.any():
        found = LanguageDetector.load().detect(compress(texts, missing))
        sure = found["confidence"] >= least_confidence
        languages[missing] = found["language"].where(sure, UNDETERMINED).tolist()
    return languages


def stated_languages(messages: Messages) -> Strings:
    """The file's own word on a language stands. Where it has none, detection will fill in."""
    stated = np.array(messages.languages or [UNDETECTED] * len(messages.texts), dtype=object)
    stated[stated == UNDETERMINED] = UNDETECTED
    return stated
