"""Text to token ids."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import BabelscopeError

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

TokenIds = tuple[int, ...]
MIN_TOKENS = 4
_TEXTS_AT_ONCE = 1024  # bounds the tokenizer's own memory, and how long it is locked


class Tokenizer:
    """A transformers tokenizer that threads can share. Sequences run from BOS to EOS."""

    def __init__(self, pretrained: "PreTrainedTokenizerBase", limit: int) -> None:
        self.pretrained = pretrained
        self.limit = limit
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str]) -> list[TokenIds]:
        """Every token of each text, however long."""
        sequences: list[TokenIds] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            # A lone surrogate, as left by a cut emoji, would make the tokenizer reject the batch.
            valid = [
                t.encode(errors="replace").decode() for t in texts[start : start + _TEXTS_AT_ONCE]
            ]
            with self._lock:
                encoded = self.pretrained(valid, return_attention_mask=False, verbose=False)
            sequences += map(tuple, encoded["input_ids"])
        return sequences

    def pieces(self, ids: TokenIds) -> list[str]:
        with self._lock:
            return list(self.pretrained.convert_ids_to_tokens(list(ids)))

    def allowed(self, max_tokens: int | None) -> int:
        """The limit in force when a user asks for `max_tokens`."""
        if max_tokens is not None and max_tokens < MIN_TOKENS:
            raise BabelscopeError(
                f"A limit of {max_tokens} tokens leaves no room for text. Use {MIN_TOKENS} or more."
            )
        return min(max_tokens or self.limit, self.limit)


def truncated(ids: TokenIds, limit: int) -> TokenIds:
    return ids if len(ids) <= limit else (*ids[: limit - 1], ids[-1])


def windows(ids: TokenIds, size: int) -> list[TokenIds]:
    """The fewest equal windows of at most `size` tokens that cover `ids` and overlap by a sixth."""
    if len(ids) <= size:
        return [ids]
    body, overlap = ids[1:-1], size // 6
    count = -(-(len(body) - overlap) // (size - 2 - overlap))
    step = -(-(len(body) - overlap) // count)
    return [(ids[0], *body[n * step : (n + 1) * step + overlap], ids[-1]) for n in range(count)]
