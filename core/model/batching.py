"""Feeding token sequences to a model in batches that fit its device."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch

from ..errors import BabelscopeError
from ..runtime.jobs import TURNS, in_long_job
from .devices import is_out_of_memory
from .tokens import TokenIds

Result = TypeVar("Result")

# Larger batches gain little on a CPU, and would keep a typed sentence waiting longer.
_BATCH_TOKENS = {"cpu": 1536, "mps": 4096, "cuda": 16384}
_LAST_BATCH_STRETCH = 1.25  # a few leftover tokens would cost a pass of their own
_TYPED_TOKENS = 2048  # about as much as anyone types or pastes at once


class Batcher:
    def __init__(self, device: torch.device) -> None:
        self.batch_tokens = _BATCH_TOKENS[device.type]
        self.speed: float | None = None
        """In tokens a second, once somebody has timed it."""

    def run(
        self, sequences: Sequence[TokenIds], compute: Callable[[list[TokenIds]], Result]
    ) -> Iterator[tuple[list[int], Result]]:
        """Yield each batch's positions in `sequences` with its result, longest sequences first."""
        waiting = sorted(range(len(sequences)), key=lambda i: -len(sequences[i]))
        urgent = sum(map(len, sequences)) <= _TYPED_TOKENS and not in_long_job.get()
        start = 0
        while start < len(waiting):
            longest = len(sequences[waiting[start]])
            count = max(1, self.batch_tokens // longest)
            if len(waiting) - start <= count * _LAST_BATCH_STRETCH:
                count = len(waiting) - start
            batch = waiting[start : start + count]
            try:
                with TURNS.take(urgent=urgent), torch.inference_mode():
                    result = compute([sequences[i] for i in batch])
            except RuntimeError as error:
                self._shrink_after(error, len(batch), longest)
                continue
            start += len(batch)
            yield batch, result

    def _shrink_after(self, error: RuntimeError, count: int, longest: int) -> None:
        """Halve the batch that ran out of memory. Any other error is raised again."""
        if not is_out_of_memory(error):
            raise error
        if count == 1:
            raise BabelscopeError(
                "The GPU has no memory left for even one text. Close other programs that use it, "
                "lower the token limit, or set BABELSCOPE_DEVICE=cpu."
            ) from error
        self.batch_tokens = count * longest // 2
