"""Languages for the sentences of a user's file that came without one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from ..corpora.aligned import Aligned
from ..corpora.catalog import Corpus
from ..language.detector import LanguageDetector
from ..languages import UNDETERMINED
from ..progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class Labelled(Corpus):
    """`file`, with its unlabelled sentences filed under the languages detected for them."""

    file: Corpus
    detected: pd.DataFrame = field(compare=False, repr=False)
    """`text`, `language` and `confidence`."""
    corrections: tuple[tuple[int, str], ...] = ()
    """Rows of `detected`, each with the language that the user gave it."""

    def corrected(self, corrections: Mapping[int, str]) -> "Labelled":
        return replace(self, corrections=tuple(sorted(corrections.items())))

    @cached_property
    def labels(self) -> pd.DataFrame:
        labels = self.detected.copy()
        for row, code in self.corrections:
            labels.loc[row, ["language", "confidence"]] = [code, None]
        return labels

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """The file's own, then the detected ones from the commonest down."""
        return tuple(dict.fromkeys([*self._given, *self.labels["language"].value_counts().index]))

    def sentences(self, languages: Sequence[str], progress: Progress = silent) -> list[Aligned]:
        self._require(languages)
        notes = [f"The language of {len(self.labels):,} sentences was detected, not given."]
        if left_out := int((~self.labels["language"].isin(languages)).sum()):
            notes.append(
                f"Left out {left_out:,} of them, whose language is not among those chosen."
            )
        tables = [
            Aligned(texts.to_frame(str(code)), tuple(notes))
            for code, texts in self.labels.groupby("language")["text"]
            if code in languages
        ]
        return [self._read(languages, progress), *tables]

    def _read(self, languages: Sequence[str], progress: Progress) -> Aligned:
        [table] = self.file.sentences([UNDETERMINED], progress)
        return replace(table, frame=table.frame[self._given])

    @property
    def _given(self) -> list[str]:
        return [code for code in self.file.languages if code != UNDETERMINED]


def with_languages(corpus: Corpus, progress: Progress = silent) -> Corpus:
    """`corpus` itself, unless some of its sentences have no language."""
    if UNDETERMINED not in corpus.languages:
        return corpus
    [table] = corpus.sentences([UNDETERMINED], progress)
    texts = [text for text in table.frame[UNDETERMINED] if text.strip()]
    detected = LanguageDetector.load(progress=progress).detect(texts, progress=progress)
    detected.insert(0, "text", texts)
    return Labelled(corpus.name, corpus.title, corpus.terms, file=corpus, detected=detected)
