"""Parallel corpora: the one in the package, those downloaded on demand, and users' own."""

import functools
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ..errors import BabelscopeError
from ..languages import ARTICLE_LANGUAGES, STARTER_LANGUAGES, UNDETERMINED, Pair, language_name
from ..progress import Progress, silent
from .aligned import Aligned, split_lines
from .downloads import RemoteFile, published_files


@dataclass(frozen=True)
class Corpus(ABC):
    name: str
    title: str
    terms: str
    """Credit and licence, shown wherever the corpus is used."""
    typical_tokens: int = 25
    most_pairs: float = math.inf
    """With the XLM-R tokens of an average sentence, for estimates made before anything is read."""

    @property
    @abstractmethod
    def languages(self) -> tuple[str, ...]: ...

    @property
    def notice(self) -> str:
        return f"{self.title}: {self.terms}"

    @property
    def is_built_in(self) -> bool:
        """Its sentences are public, and a sample of them will do."""
        return self in CORPORA.values()

    @abstractmethod
    def _read(self, languages: Sequence[str], progress: Progress) -> Aligned: ...

    def files(self, languages: Sequence[str]) -> list[RemoteFile]:
        """What these languages need from the network."""
        return []

    def has_pair(self, pair: Pair) -> bool:
        return pair[0] != pair[1] and set(pair) <= set(self.languages)

    def require_pair(self, pair: Pair) -> None:
        self._require(pair)
        if not self.has_pair(pair):
            raise BabelscopeError(
                f"{self.title} pairs each language with English only. Use a pair such as "
                f"en-{pair[1]}, or the ntrex or starter corpus, which pair any two."
            )

    def pairs(self, pair: Pair, progress: Progress = silent) -> Aligned:
        self.require_pair(pair)
        return self._read(pair, progress).complete(*pair)

    def sentences(self, languages: Sequence[str], progress: Progress = silent) -> list[Aligned]:
        """Tables that between them hold the sentences of these languages."""
        self._require(languages)
        return [self._read(languages, progress)]

    def usual_languages(self) -> tuple[str, ...]:
        """The article's six where the corpus has them, else its own first few."""
        shared = tuple(code for code in ARTICLE_LANGUAGES if code in self.languages)
        return shared if len(shared) > 1 else self.languages[: len(ARTICLE_LANGUAGES)]

    def usual_pairs(self) -> tuple[Pair, ...]:
        source, *targets = self.usual_languages()
        return tuple((source, target) for target in targets)

    def _require(self, languages: Sequence[str]) -> None:
        if missing := [code for code in languages if code not in self.languages]:
            raise BabelscopeError(
                f"{self.title} has no {language_name(missing[0])}. "
                f"Choose from: {', '.join(self.languages)}."
            )


class Starter(Corpus):
    @property
    def languages(self) -> tuple[str, ...]:
        return STARTER_LANGUAGES

    def _read(self, languages: Sequence[str], progress: Progress) -> Aligned:
        return Aligned(starter_sentences()[list(languages)])


class Published(Corpus):
    @property
    def languages(self) -> tuple[str, ...]:
        return ("en", *sorted(published_files(self.name).keys() - {"en"}, key=language_name))

    def files(self, languages: Sequence[str]) -> list[RemoteFile]:
        return [file for code in languages for file in published_files(self.name).get(code, [])]


class Ntrex(Published):
    def _read(self, languages: Sequence[str], progress: Progress) -> Aligned:
        sides = [split_lines(file.read(progress)) for file in self.files(languages)]
        return Aligned(pd.DataFrame(dict(zip(languages, sides, strict=True))))


class AgainstEnglish(Published):
    """Each language has English sentences of its own."""

    def has_pair(self, pair: Pair) -> bool:
        return "en" in pair and super().has_pair(pair)

    def sentences(self, languages: Sequence[str], progress: Progress = silent) -> list[Aligned]:
        self._require(languages)
        others = [code for code in languages if code != "en"] or ["fr"]
        return [self._read(("en", code), progress) for code in others]


class Tatoeba(AgainstEnglish):
    def _read(self, languages: Sequence[str], progress: Progress) -> Aligned:
        [other] = set(languages) - {"en"}
        sides = {
            "en" if file.url.endswith(".eng") else other: split_lines(file.read(progress))
            for file in self.files([other])
        }
        return Aligned(pd.DataFrame(sides))


class Opus(AgainstEnglish):
    def _read(self, languages: Sequence[str], progress: Progress) -> Aligned:
        from ..tables import Source
        from .own_files import read_parallel  # which makes corpora, so imports this module

        [file] = self.files(languages)
        return read_parallel(Source(file.url, file.read(progress)), {c: c for c in languages})


@dataclass(frozen=True, kw_only=True)
class OwnFile(Corpus):
    """Sentences whose language the file does not give are under `und`."""

    digest: str
    content: Aligned = field(compare=False, repr=False)
    details: pd.DataFrame = field(compare=False, repr=False)
    """The file's rows, less any column that is one language's sentences."""
    columns: Mapping[str, str] | None = field(default=None, compare=False)
    """What its columns hold, if the user said so."""

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.content.frame.columns)

    def has_pair(self, pair: Pair) -> bool:
        return UNDETERMINED not in pair and super().has_pair(pair)

    def usual_languages(self) -> tuple[str, ...]:
        usual = super().usual_languages()
        unlabelled = UNDETERMINED in self.languages and UNDETERMINED not in usual
        return (*usual, UNDETERMINED) if unlabelled else usual

    def usual_pairs(self) -> tuple[Pair, ...]:
        self.require_translations()
        source, *targets = (code for code in self.usual_languages() if code != UNDETERMINED)
        return tuple((source, target) for target in targets)

    def require_pair(self, pair: Pair) -> None:
        self.require_translations()
        super().require_pair(pair)

    def require_translations(self) -> None:
        if not self._has_translations:
            raise BabelscopeError(
                f"{self.title} has sentences but no translations of them. Give each language a "
                "column, such as en and fr, or give translations a shared id."
            )

    @functools.cached_property
    def _has_translations(self) -> bool:
        return bool(((self.content.frame != "").sum(axis="columns") > 1).any())

    def _read(self, languages: Sequence[str], progress: Progress) -> Aligned:
        return self.content


CORPORA: dict[str, Corpus] = {
    corpus.name: corpus
    for corpus in (
        Starter("starter", "Starter corpus", "Model-written chat messages; MIT licence.", 17, 240),
        Tatoeba(
            "tatoeba", "Tatoeba", "Written by its contributors, via LASER; CC BY 2.0 FR.", 12, 1000
        ),
        Ntrex("ntrex", "NTREX news", "NTREX-128, by Microsoft Translator; CC BY-SA 4.0.", 37, 1997),
        Opus("ted2013", "TED talks", "TED2013 v1.1, from OPUS; non-commercial use only.", 27),
        Opus("books", "Books", "Books v1, from OPUS; personal, teaching and research use.", 41),
    )
}
ALIASES = {"ted_iwlst2013": "ted2013", "opus_books": "books"}


@functools.cache
def starter_sentences() -> pd.DataFrame:
    """A row for each of the starter corpus's sentences: its `topic`, and a column per language."""
    files = sorted(Path(__file__).with_name("starter").glob("*.json"))
    return pd.DataFrame(
        [{"topic": file.stem, **row} for file in files for row in json.loads(file.read_bytes())]
    )
