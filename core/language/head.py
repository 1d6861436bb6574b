"""The language head: its tokens, its file and its arithmetic."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from sentencepiece import SentencePieceProcessor

from ..arrays import Floats, Integers, Vectors
from ..errors import BabelscopeError, first_line
from ..files import atomic_path
from ..model.names import BASE_MODEL
from ..progress import Progress

_PIECES_FILE = "sentencepiece.bpe.model"
_WEIGHTS_FILE = "model.safetensors"
_TABLE = "roberta.embeddings.word_embeddings.weight"
_UNKNOWN = 3
FORMAT_VERSION = 1
SHIPPED_HEAD = Path(__file__).with_name("head.safetensors")


@dataclass(frozen=True)
class Tokens:
    """Texts laid end to end. Each has at least one token."""

    ids: Integers
    lengths: Integers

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
class Vocabulary:
    pieces: SentencePieceProcessor
    vectors: Vectors
    """[token, dimension]. Mapped from the model's file, so a loaded XLM-R shares the memory."""

    @staticmethod
    def shared(progress: Progress) -> "Vocabulary":
        """The process's one copy."""
        from ..model.hub import model_folder

        return _read(model_folder(BASE_MODEL, progress))

    def tokens(self, texts: Sequence[str]) -> Tokens:
        sequences = [self.pieces.encode(text) or [0] for text in texts]
        ids = np.fromiter(chain.from_iterable(sequences), np.int64)
        # XLM-R numbers the pieces one higher than SentencePiece, whose 0 is the unknown piece.
        ids = np.where(ids == 0, _UNKNOWN, ids + 1)
        return Tokens(ids, np.fromiter(map(len, sequences), np.int64))


@functools.cache
def _read(folder: Path) -> Vocabulary:
    try:
        pieces = SentencePieceProcessor(model_file=str(folder / _PIECES_FILE))
        return Vocabulary(pieces, _mapped_table(folder / _WEIGHTS_FILE))
    except (OSError, RuntimeError, ValueError, KeyError) as error:
        raise BabelscopeError(
            f"Language detection could not read XLM-R ({first_line(error)}). "
            f"Remove {folder}, and it will be fetched again."
        ) from error


def _mapped_table(path: Path) -> Vectors:
    """The safetensors library would copy all 768 MB of it, or import torch."""
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        entry = json.loads(file.read(min(size, 1 << 20)))[_TABLE]
    start = 8 + size + entry["data_offsets"][0]
    return np.asarray(np.memmap(path, np.float32, "r", start, tuple(entry["shape"])))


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
    tensors: dict[str, Vectors]

    @classmethod
    def read(cls, path: Path) -> "Head":
        try:
            with safe_open(path, "numpy") as file:
                card = json.loads((file.metadata() or {})["card"])
                if (version := card.pop("format_version")) > FORMAT_VERSION:
                    raise BabelscopeError(
                        f"The language head {path} has format {version}, and this release reads "
                        f"up to {FORMAT_VERSION}. Upgrade Babelscope."
                    )
                names = file.keys()
                return cls(**card, tensors={name: file.get_tensor(name) for name in names})
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise BabelscopeError(
                f"The language head {path} cannot be read ({first_line(error)}). "
                "Copy it again, or train it again."
            ) from error

    def write(self, path: Path) -> None:
        card = {"format_version": FORMAT_VERSION, **vars(self)}
        del card["tensors"]
        with atomic_path(path) as scratch:
            scratch.write_bytes(save(self.tensors, {"card": json.dumps(card)}))

    def scores(self, tokens: Tokens, vectors: Vectors) -> Vectors:
        """[text, language]: the evidence alone, before calibration and the prior."""
        ids, own, before = tokens.distinct()
        single = np.maximum(self._linear("token", vectors[ids]), 0)
        first, second = np.split(self._linear("pair", single), 2, axis=1)
        features = np.hstack([single[own], np.maximum(first[before] + second[own], 0)])
        pooled = np.add.reduceat(features, tokens.starts)
        pooled /= np.sqrt(tokens.lengths)[:, None]
        return self._linear("output", pooled)

    def logits(self, scores: Vectors, lengths: Integers) -> Floats:
        scale, power = self.sharpness
        return np.asarray(scores * (scale * lengths**power)[:, None] + np.log(self.prior), float)

    def _linear(self, name: str, inputs: Vectors) -> Vectors:
        return inputs @ self.tensors[f"{name}.weight"].T + self.tensors[f"{name}.bias"]
