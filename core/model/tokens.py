"""Text to token ids."""

import json
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import BabelscopeError

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

TokenIds = tuple[int, ...]
MIN_TOKENS = 4
_TEXTS_AT_ONCE = 1024  # bounds the tokenizer's own memory, and how long it is locked
_WORTH_INDEXING = 100_000  # characters
_UNKNOWN, _LONGEST_PIECE = "<unk>", 16
_WORD_MARKS = str.maketrans("▁Ġ", "  ")


class Tokenizer(ABC):
    """Sequences run from BOS to EOS. Threads can share it, and take turns."""

    def __init__(self, limit: int) -> None:
        self.limit, self._lock = limit, threading.Lock()

    def encode(self, texts: Sequence[str]) -> list[TokenIds]:
        """Every token of each text, however long."""
        sequences: list[TokenIds] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            portion = list(map(valid, texts[start : start + _TEXTS_AT_ONCE]))
            sequences += map(tuple, self._ids(portion))
        return sequences

    def allowed(self, max_tokens: int | None) -> int:
        """The limit in force when a user asks for `max_tokens`."""
        if max_tokens is not None and max_tokens < MIN_TOKENS:
            raise BabelscopeError(
                f"A limit of {max_tokens} tokens leaves no room for text. Use {MIN_TOKENS} or more."
            )
        return min(max_tokens or self.limit, self.limit)

    @abstractmethod
    def pieces(self, ids: TokenIds) -> list[str]: ...

    @abstractmethod
    def offsets(self, text: str) -> list[tuple[int, int]]:
        """Where in `text` each token between BOS and EOS lies."""

    @abstractmethod
    def vocabulary(self) -> list[tuple[str, float]]:
        """Each piece, with a space in front if it begins a word, and its cost: -log probability."""

    @abstractmethod
    def _ids(self, texts: list[str]) -> list[list[int]]: ...


class XlmRobertaTokenizer(Tokenizer):
    """From its tokenizer.json, with only the pieces that occur in the texts at hand.

    The others cannot change a result, and indexing all 250,000 takes longer than scoring a dozen
    messages. That is put off until there has been enough text to repay it.
    """

    def __init__(self, file: Path, limit: int) -> None:
        import tokenizers

        super().__init__(limit)
        fields = json.loads(file.read_bytes()) | {"truncation": None, "padding": None}
        self._id_of = {piece: n for n, (piece, _) in enumerate(fields["model"]["vocab"])}
        self._pieces, self._scores = list(self._id_of), [s for _, s in fields["model"]["vocab"]]
        # Special tokens go first, to keep their ids. The rarest piece prices unknown characters.
        rarest = self._scores.index(min(self._scores))
        self._always = [*(token["id"] for token in fields["added_tokens"]), rarest]
        fields["model"]["vocab"] = self._entries(self._always)
        self._backend = tokenizers.Tokenizer.from_str(json.dumps(fields))
        self._indexed, self._characters = self._always, 0

    def pieces(self, ids: TokenIds) -> list[str]:
        return [self._pieces[each] for each in ids]

    def offsets(self, text: str) -> list[tuple[int, int]]:
        with self._lock:
            self._index_for([text := valid(text)])
            return list(self._backend.encode(text).offsets[1:-1])

    def vocabulary(self) -> list[tuple[str, float]]:
        return _unigrams(zip(self._pieces, self._scores, strict=True))

    def _ids(self, texts: list[str]) -> list[list[int]]:
        with self._lock:
            self._index_for(texts)
            encodings = self._backend.encode_batch_fast(texts)
            return [[self._indexed[place] for place in encoding.ids] for encoding in encodings]

    def _index_for(self, texts: list[str]) -> None:
        from tokenizers.models import Unigram

        if len(self._indexed) == len(self._pieces):
            return
        self._characters += sum(map(len, texts))
        wanted = self._pieces_in(texts) if self._characters < _WORTH_INDEXING else self._pieces
        self._indexed = list(dict.fromkeys([*self._always, *map(self._id_of.__getitem__, wanted)]))
        self._backend.model = Unigram(self._entries(self._indexed), self._id_of[_UNKNOWN], False)

    def _pieces_in(self, texts: list[str]) -> Iterable[str]:
        from tokenizers.models import Unigram

        # With no piece to cut them into, its tokens are whole words, normalised and marked.
        self._backend.model = Unigram([(_UNKNOWN, 0.0)], 0, False)
        words = {word for encoding in self._backend.encode_batch(texts) for word in encoding.tokens}
        return self._id_of.keys() & (
            word[start:end]
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(start + _LONGEST_PIECE, len(word)) + 1)
        )

    def _entries(self, ids: list[int]) -> list[tuple[str, float]]:
        return [(self._pieces[each], self._scores[each]) for each in ids]


class TransformersTokenizer(Tokenizer):
    """Any that transformers opens."""

    def __init__(self, pretrained: "PreTrainedTokenizerBase", limit: int) -> None:
        super().__init__(limit)
        self._pretrained = pretrained

    def pieces(self, ids: TokenIds) -> list[str]:
        with self._lock:
            return list(self._pretrained.convert_ids_to_tokens(list(ids)))

    def offsets(self, text: str) -> list[tuple[int, int]]:
        with self._lock:
            encoded = self._pretrained(valid(text), return_offsets_mapping=True, verbose=False)
        if "offset_mapping" in encoded:
            return list(encoded["offset_mapping"][1:-1])
        # The few tokenizers written in Python keep none, so their tokens share the text evenly.
        count = len(encoded["input_ids"]) - 2
        return [(n * len(text) // count, (n + 1) * len(text) // count) for n in range(count)]

    def vocabulary(self) -> list[tuple[str, float]]:
        with self._lock:
            backend = getattr(self._pretrained, "backend_tokenizer", None)
            model = json.loads(backend.to_str())["model"] if backend else {}
            if model.get("type") == "Unigram":
                return _unigrams(model["vocab"])
            ranks = self._pretrained.get_vocab()
        # Other kinds keep no probabilities, but list frequent pieces first, so Zipf's law serves.
        word_pieces = model.get("type") == "WordPiece"
        return [
            (
                f" {piece}".removeprefix(" ##") if word_pieces else piece.translate(_WORD_MARKS),
                2 + math.log(rank + 10),
            )
            for piece, rank in ranks.items()
        ]

    def _ids(self, texts: list[str]) -> list[list[int]]:
        with self._lock:
            encoded = self._pretrained(texts, return_attention_mask=False, verbose=False)
        return list(encoded["input_ids"])


def _unigrams(scored: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    return [(piece.replace("▁", " "), -score) for piece, score in scored if score < 0]


def truncated(ids: TokenIds, limit: int) -> TokenIds:
    return ids if len(ids) <= limit else (*ids[: limit - 1], ids[-1])


def windows(ids: TokenIds, size: int) -> list[TokenIds]:
    """The fewest equal windows of at most `size` tokens that cover `ids` and overlap by a sixth."""
    if len(ids) <= size:
        return [ids]
    body = ids[1:-1]
    return [(ids[0], *body[start:end], ids[-1]) for start, end in window_spans(len(body), size)]


def window_spans(length: int, size: int) -> list[tuple[int, int]]:
    """Where those windows lie among the `length` tokens between BOS and EOS."""
    if length <= size - 2:
        return [(0, length)]
    overlap = size // 6
    count = -(-(length - overlap) // (size - 2 - overlap))
    step = -(-(length - overlap) // count)
    return [(n * step, min((n + 1) * step + overlap, length)) for n in range(count)]


def valid(text: str) -> str:
    """A lone surrogate, as left by a cut emoji, would make the tokenizer reject its whole batch."""
    return text.encode(errors="replace").decode()
