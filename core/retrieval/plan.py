"""Everything that decides a retrieval run, and what it will cost."""

import math
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..corpora.catalog import CORPORA, Corpus
from ..corpora.downloads import RemoteFile
from ..errors import BabelscopeError
from ..languages import ARTICLE_PAIRS, Pair
from ..model.encoder import Encoder
from ..model.names import EXPLORING_MODEL
from ..progress import Progress, duration
from .corrections import CORRECTIONS

USUAL_NEGATIVES = 10


@dataclass(frozen=True, kw_only=True)
class RetrievalPlan:
    corpora: tuple[Corpus, ...] = (CORPORA["starter"],)
    pairs: tuple[Pair, ...] = ()
    """No pairs means each corpus's usual ones."""
    models: tuple[str, ...] = (EXPLORING_MODEL,)
    samples: int = 1000
    poolings: tuple[str, ...] = ()
    layers: tuple[int, ...] = ()
    """No poolings, or no layers, means all that the model has."""
    corrections: tuple[str, ...] = ()
    mixed: bool = False
    """Whether to rank sentences in the query's language too, for the second experiment."""
    precision: str = "float32"
    max_tokens: int | None = None
    seed: int = 0
    device: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.samples < 2:
            raise BabelscopeError(f"{self.samples} pair leaves no wrong answer. Sample at least 2.")
        if unknown := [name for name in self.corrections if name not in CORRECTIONS]:
            raise BabelscopeError(
                f"There is no correction '{unknown[0]}'. Choose from: {', '.join(CORRECTIONS)}."
            )
        for pair in self.pairs:
            if not any(corpus.has_pair(pair) for corpus in self.corpora):
                self.corpora[0].require_pair(pair)

    def tasks(self) -> Iterator[tuple[Corpus, Pair]]:
        for corpus in self.corpora:
            yield from ((corpus, pair) for pair in self.pairs or corpus.usual_pairs())

    def downloads(self) -> list[RemoteFile]:
        """The files that are not on disk yet."""
        files = (
            f for corpus, pair in self.tasks() if corpus.has_pair(pair) for f in corpus.files(pair)
        )
        return [file for file in dict.fromkeys(files) if not file.path.exists()]

    def forecast(self, progress: Progress) -> str:
        """What the run will download and how long it will take, from a short timed batch."""
        tokens = sum(
            2
            * min(self.samples, corpus.most_pairs)
            * min(corpus.typical_tokens, self.max_tokens or math.inf)
            for corpus, pair in self.tasks()
            if corpus.has_pair(pair)
        )
        encoders = (Encoder.load(m, device=self.device, progress=progress) for m in self.models)
        seconds = sum(tokens / encoder.tokens_per_second for encoder in encoders)
        files = self.downloads()
        fetch = (
            f"{len(files)} files ({sum(f.size for f in files) / 1e6:.0f} MB)"
            if files
            else "nothing"
        )
        return (
            f"The run downloads {fetch} and takes about {duration(seconds)} on this machine, "
            "less whatever is already cached."
        )

    def command(self, negatives: int, mixed: bool) -> str:
        """The command line that gives the same table."""
        options = {
            "corpus": ",".join(corpus.name for corpus in self.corpora),
            "pairs": ",".join(map("-".join, self.pairs)),
            "model": ",".join(self.models),
            "samples": self.samples,
            "negatives": negatives,
            "pooling": ",".join(self.poolings),
            "layers": ",".join(map(str, self.layers)),
            "corrections": ",".join(self.corrections),
            "precision": self.precision,
            "max-tokens": self.max_tokens,
            "seed": self.seed,
        }
        words = [f"--{name}={value}" for name, value in options.items() if value not in ("", None)]
        return shlex.join(["babelscope", "retrieval", *words, *["--mixed"] * mixed])


ARTICLE = RetrievalPlan(
    corpora=(CORPORA["ted2013"], CORPORA["books"]),
    pairs=ARTICLE_PAIRS,
    samples=2500,
    poolings=("bos", "pooler"),
    layers=(-5, -4, -3, -2, -1),
    mixed=True,
    precision="float64",
)
