"""Text in, vectors out. Importing this module does not import torch; loading a model does."""

import time
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar
from weakref import WeakValueDictionary

from ..arrays import Vectors, finite
from ..errors import BabelscopeError
from ..progress import Progress, silent
from .embedding import Embedding
from .names import EXPLORING_MODEL
from .tokens import TokenIds, truncated
from .views import POOLINGS, View

if TYPE_CHECKING:
    from .loading import LoadedModel

_TIMED_LENGTH = 32


@dataclass(frozen=True)
class TokenStates:
    tokens: list[str]
    states: Vectors
    """[token, layer, dimension], special tokens included."""


class Encoder:
    """Every layer of a BERT-family model. Get one from `Encoder.load`; threads may share it."""

    # Weak, so that an encoder that nobody holds does not keep its model in memory.
    _instances: ClassVar[WeakValueDictionary[tuple[str, int], "Encoder"]] = WeakValueDictionary()

    def __init__(self, name: str, model: "LoadedModel") -> None:
        self.name = name
        self._model = model
        self.last_layer: int = model.backbone.config.num_hidden_layers
        self.width: int = model.backbone.config.hidden_size
        self.poolings = tuple(p for p in POOLINGS if p != "pooler" or model.pooler is not None)

    @classmethod
    def load(
        cls,
        model: str | Path = EXPLORING_MODEL,
        *,
        device: str | None = None,
        half: bool | None = None,
        progress: Progress = silent,
    ) -> "Encoder":
        """`model` is `detector`, `xlm-r`, `mbert`, `minilm`, a hub id or a folder.

        `half` asks a GPU for half precision, as BABELSCOPE_HALF=1 does.
        """
        progress("Starting PyTorch", 0, 0)
        from .loading import load_model

        loaded = load_model(str(model), device, progress, half)
        return cls._instances.setdefault((str(model), id(loaded)), cls(str(model), loaded))

    @property
    def device(self) -> str:
        """Where it runs, in words."""
        from .devices import describe_device

        half = self._model.backbone.dtype.itemsize == 2
        return describe_device(self._model.device) + (", half precision" if half else "")

    @property
    def cuda_device(self) -> str | None:
        """Such as `cuda:0`, if it runs on one. Apple's GPUs lack the float64 that ranking needs."""
        return str(self._model.device) if self._model.device.type == "cuda" else None

    @property
    def fingerprint(self) -> str:
        """Identifies the weights."""
        return self._model.fingerprint

    @property
    def tokens_per_second(self) -> float:
        """Its speed here, timed once on a full batch."""
        [filler] = self._tokenize(["how long will this take " * 6], _TIMED_LENGTH)

        def timed(sequences: list[TokenIds]) -> float:
            started = time.perf_counter()
            self._pool(sequences, self.last_layer)
            return len(filler) * len(sequences) / (time.perf_counter() - started)

        batcher = self._model.batcher
        if batcher.speed is None:
            count = 2 * batcher.batch_tokens // len(filler)  # the first batch warms up
            batcher.speed = max(speed for _, speed in batcher.run([filler] * count, timed))
        return batcher.speed

    def embed(
        self,
        texts: Iterable[str],
        pooling: str = "mean",
        *,
        layers: Sequence[int] | None = None,
        max_tokens: int | None = None,
        progress: Progress = silent,
    ) -> Vectors:
        """A float32 array [text, layer, dimension]. Warns if texts are cut at the token limit.

        No layer above the highest of `layers` is run.
        """
        if isinstance(texts, str):
            raise BabelscopeError("embed takes a list of texts. Put the one text in a list.")
        texts, views = _checked(list(texts)), self.views([pooling], layers)
        limit = self._model.tokenizer.allowed(max_tokens)
        pool = partial(self._pool, depth=max(view.layer for view in views))
        embedding = Embedding(self._model, pool, views, limit)
        vectors = embedding.run(texts, progress)
        for note in _cut_notes(embedding.cut, len(texts), limit):
            warnings.warn(note, stacklevel=2)
        return vectors

    def views(
        self, poolings: Iterable[str] | None = None, layers: Sequence[int] | None = None
    ) -> list[View]:
        """These poolings at these layers, all by default. Negative layers count from the top."""
        every = range(self.last_layer + 1)
        if wrong := [layer for layer in layers or () if not -len(every) <= layer < len(every)]:
            raise BabelscopeError(
                f"'{self.name}' has no layer {wrong[0]}. Choose from 0 to {self.last_layer}."
            )
        views = []
        for pooling in poolings or self.poolings:
            if pooling not in self.poolings:
                why = "trained pooler" if pooling == "pooler" else f"pooling '{pooling}'"
                raise BabelscopeError(
                    f"'{self.name}' has no {why}. Use one of: {', '.join(self.poolings)}."
                )
            chosen = [-1] if pooling == "pooler" else layers or every
            views += [View(pooling, every[layer]) for layer in chosen]
        return list(dict.fromkeys(views))

    def embed_views(
        self,
        texts: Sequence[str],
        views: Sequence[View],
        *,
        depth: int | None = None,
        max_tokens: int | None = None,
        progress: Progress = silent,
    ) -> Vectors:
        """A float32 array [text, view, dimension]. Only texts not yet in the cache are run.

        They are run through every layer, for whoever asks for another next, or only to `depth`.
        """
        deepest = self.last_layer if depth is None else max(depth, *(view.layer for view in views))
        pool, limit = partial(self._pool, depth=deepest), self._model.tokenizer.allowed(max_tokens)
        return Embedding(self._model, pool, views, limit).run(_checked(texts), progress)

    def token_states(self, text: str, *, max_tokens: int | None = None) -> TokenStates:
        """Every token at every layer. These are large, so they are not cached."""
        from .pooling import token_layers

        [ids] = self._tokenize([text], max_tokens)
        [(_, states)] = self._model.batcher.run([ids], lambda one: token_layers(self._model, one))
        return TokenStates(self._model.tokenizer.pieces(ids), finite(states, self.name))

    def cut_notes(self, texts: Sequence[str], max_tokens: int | None = None) -> list[str]:
        """What to tell the user about texts that are past the token limit, if any are."""
        limit = self._model.tokenizer.allowed(max_tokens)
        cut = sum(len(ids) > limit for ids in self._model.tokenizer.encode(texts))
        return _cut_notes(cut, len(texts), limit)

    def _tokenize(self, texts: Sequence[str], max_tokens: int | None) -> list[TokenIds]:
        limit = self._model.tokenizer.allowed(max_tokens)
        return [truncated(ids, limit) for ids in self._model.tokenizer.encode(_checked(texts))]

    def _pool(self, sequences: list[TokenIds], depth: int) -> dict[View, Vectors]:
        from .pooling import pooled_views

        return pooled_views(self._model, sequences, depth=depth, name=self.name)


def _checked(texts: Sequence[str]) -> Sequence[str]:
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise BabelscopeError(
                f"Item {position} is {text!r}, not text. Remove it or make it a string."
            )
    return texts


def _cut_notes(cut: int, texts: int, limit: int) -> list[str]:
    verb = "was" if cut == 1 else "were"
    return [f"{cut:,} of {texts:,} texts {verb} cut at {limit} tokens."] if cut else []
