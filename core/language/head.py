"""The language head: its tokens, its file and its arithmetic.

It carries its own vocabulary and word vectors, distilled from XLM-R's, so it needs no model.
"""

import functools
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from sentencepiece import SentencePieceProcessor

from ..arrays import Floats, Integers, Vectors
from ..errors import BabelscopeError, first_line
from ..runtime.files import atomic_path

FORMAT_VERSION = 2
SHIPPED_HEAD = Path(__file__).with_name("head.safetensors")


@dataclass(frozen=True)
class Tokens:
    """Texts laid end to end. Each has at least one token."""

    ids: Integers
    lengths: Integers

    @classmethod
    def of(cls, texts: Sequence[str], vocabulary: SentencePieceProcessor) -> "Tokens":
        sequences = [vocabulary.encode(text) or [vocabulary.unk_id()] for text in texts]
        ids = np.fromiter(chain.from_iterable(sequences), np.int64)
        return cls(ids, np.fromiter(map(len, sequences), np.int64))

    @functools.cached_property
    def starts(self) -> Integers:
        starts: Integers = self.lengths.cumsum() - self.lengths
        return starts

    def distinct(self) -> tuple[Integers, Integers, Integers]:
        """The distinct ids; then the place among them of each token, and of the one before it."""
        ids, own = np.unique(self.ids, return_inverse=True)
        before = np.roll(own, 1)
        before[self.starts] = own[self.starts]
        return ids, own, before

    def take(self, rows: Integers) -> "Tokens":
        lengths = self.lengths[rows]
        shifts = self.starts[rows] - (lengths.cumsum() - lengths)
        return Tokens(self.ids[np.arange(lengths.sum()) + shifts.repeat(lengths)], lengths)


@dataclass(frozen=True)
class Head:
    """Features of each token and of each pair of neighbours, summed, then a score a language."""

    scripts: dict[str, list[str]]
    """Each language's writing systems, in the order of the scores. The last, `und`, is noise."""
    prior: list[float]
    """The share of texts expected in each language."""
    sharpness: list[float]
    """Calibration: the scores of n tokens are multiplied by `sharpness[0] * n ** sharpness[1]`."""
    training: dict[str, Any]
    """Settings and held-out figures, for the record."""
    vocabulary: SentencePieceProcessor
    vectors: NDArray[np.int8]
    """[token, dimension]. Rounded to a few values each, so that the file is small."""
    layers: dict[str, Vectors]

    @classmethod
    def read(cls, path: Path) -> "Head":
        try:
            with safe_open(path, "numpy") as file:
                card = json.loads((file.metadata() or {})["card"])
                _check_version(path, card.pop("format_version"))
                names = file.keys()
                layers = {name: file.get_tensor(name) for name in names}
            pieces, table = (zlib.decompress(layers.pop(n)) for n in ("vocabulary", "vectors"))
            vocabulary = SentencePieceProcessor(model_proto=pieces)
            vectors = np.frombuffer(table, np.int8).reshape(len(vocabulary), -1)
            return cls(**card, vocabulary=vocabulary, vectors=vectors, layers=layers)
        except (OSError, ValueError, KeyError, TypeError, SafetensorError, zlib.error) as error:
            raise BabelscopeError(
                f"The language head {path} cannot be read ({first_line(error)}). "
                "Copy it again, or train it again."
            ) from error

    def write(self, path: Path) -> None:
        card = {name: getattr(self, name) for name in ("scripts", "prior", "sharpness", "training")}
        packed = {
            "vocabulary": _deflated(self.vocabulary.serialized_model_proto()),
            # They are too random to repeat, and looking for repeats makes the file larger.
            "vectors": _deflated(self.vectors.tobytes(), zlib.Z_HUFFMAN_ONLY),
        }
        metadata = {"card": json.dumps({"format_version": FORMAT_VERSION, **card})}
        with atomic_path(path) as scratch:
            scratch.write_bytes(save(self.layers | packed, metadata))

    def scores(self, tokens: Tokens) -> Vectors:
        """[text, language]: the evidence alone, before calibration and the prior."""
        ids, own, before = tokens.distinct()
        vectors = self.vectors[ids].astype(np.float32)
        single = np.maximum(self._linear("token", vectors), 0)
        first, second = np.split(self._linear("pair", vectors), 2, axis=1)
        features = np.hstack([single[own], np.maximum(first[before] + second[own], 0)])
        pooled = np.add.reduceat(features, tokens.starts)
        pooled /= np.sqrt(tokens.lengths)[:, None]
        return self._linear("output", pooled)

    def logits(self, scores: Vectors, lengths: Integers) -> Floats:
        scale, power = self.sharpness
        return np.asarray(scores * (scale * lengths**power)[:, None] + np.log(self.prior), float)

    def _linear(self, name: str, inputs: Vectors) -> Vectors:
        return inputs @ self.layers[f"{name}.weight"].T + self.layers[f"{name}.bias"]


def _check_version(path: Path, version: int) -> None:
    if version != FORMAT_VERSION:
        remedy = "Upgrade Babelscope" if version > FORMAT_VERSION else "Train it again"
        raise BabelscopeError(
            f"The language head {path} has format {version}, and this release reads format "
            f"{FORMAT_VERSION}. {remedy}."
        )


def _deflated(content: bytes, strategy: int = zlib.Z_DEFAULT_STRATEGY) -> NDArray[Any]:
    packer = zlib.compressobj(strategy=strategy)
    return np.frombuffer(packer.compress(content) + packer.flush(), np.uint8)
