"""Everything that decides a map."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..corpora.catalog import Corpus
from ..errors import BabelscopeError
from ..model.names import EXPLORING_MODEL
from .projection import METHODS

_MOST_USUAL = 16


@dataclass(frozen=True, kw_only=True)
class MapPlan:
    corpus: Corpus
    languages: tuple[str, ...]
    pooled_with: tuple[Corpus, ...] = ()
    model: str = EXPLORING_MODEL
    samples: int = 80
    """For each language, shared evenly among the corpora."""
    parallel: bool = True
    """The same sentences in every language. The article samples each language on its own."""
    pooling: str = "mean"
    layer: int = 1
    """Low, because fine-tuning blurs the language islands of the top layers."""
    remove_language: bool = False
    method: str = "tsne"
    dimensions: int = 2
    perplexity: float = 30
    max_tokens: int | None = None
    seed: int = 0
    device: str | None = field(default=None, compare=False)
    every_layer: bool = field(default=True, compare=False)
    """Whether the layers above this one are run too, so that changing layer costs nothing."""

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise BabelscopeError(
                f"There is no method '{self.method}'. Choose from: {', '.join(METHODS)}."
            )

    @property
    def corpora(self) -> tuple[Corpus, ...]:
        return tuple(dict.fromkeys((self.corpus, *self.pooled_with)))

    @property
    def public(self) -> bool:
        """Whether every sentence is from a built-in corpus, so that results may go to disk."""
        return all(corpus.is_built_in for corpus in self.corpora)


def languages_of(corpora: Sequence[Corpus]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(code for corpus in corpora for code in corpus.languages))


def usual_languages(corpora: Sequence[Corpus]) -> tuple[str, ...]:
    """The article's six of a built-in corpus, and as many of a user's as have distinct colours."""
    each = (
        corpus.usual_languages() if corpus.is_built_in else _commonest(corpus) for corpus in corpora
    )
    return tuple(dict.fromkeys(code for codes in each for code in codes))


def _commonest(corpus: Corpus) -> tuple[str, ...]:
    """In the corpus's own order."""
    if len(corpus.languages) <= _MOST_USUAL:
        return corpus.languages
    counts: Counter[str] = Counter()
    for table in corpus.sentences(corpus.languages):
        for code in table.frame.columns:
            counts[code] += int((table.frame[code] != "").sum())
    kept = dict(counts.most_common(_MOST_USUAL))
    return tuple(code for code in corpus.languages if code in kept)
