"""The forward pass, over a batch as one long row of tokens, so that no product has padding.

It is bound by its matrix products, which ONNX Runtime runs no faster.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from ..runtime.jobs import TURNS
from .matmul import dense, dense_bfloat16
from .tokens import TokenIds

# These share BERT's blocks, which we step through ourselves. Other encoders run as published.
PACKED_TYPES = frozenset({"bert", "camembert", "roberta", "xlm-roberta"})


class Packed:
    """States are [token, dimension]. Only attention and pooling need to know the sequences.

    They get them as grids of [sequence, position, dimension]. Here one padded grid holds them
    all, which suits a GPU: it takes the same few calls however many lengths there are.
    """

    bfloat16 = False
    """Whether the products are in it. States between them keep their type."""

    def __init__(self, sequences: Sequence[TokenIds], device: torch.device) -> None:
        lengths = np.array([len(ids) for ids in sequences])
        starts, positions = lengths.cumsum() - lengths, np.arange(lengths.max())
        real = positions < lengths[:, None]

        def put(values: Any) -> Tensor:
            return torch.as_tensor(values, device=device)

        self._ids = put(np.fromiter(chain.from_iterable(sequences), np.int64))
        self._starts, self._real = put(starts), put(real)
        # Worked out here, as selecting by a mask would make the host wait for the device.
        self._cell_of = put(np.flatnonzero(real))

    def embedded(self, embeddings: Any) -> Tensor:
        return self._row([embeddings(input_ids=grid) for grid in self._grids(self._ids)])

    def attended(self, heads: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """There is a query for each token, or one for each sequence."""
        key_grids, value_grids = self._grids(keys), self._grids(values)
        one_each = queries.shape[0] < keys.shape[0]
        sizes = [grid.shape[0] for grid in key_grids]
        query_grids = torch.split(queries[:, None], sizes) if one_each else self._grids(queries)
        grids = [
            _attend(heads, self._attention_mask(), *query_key_value)
            for query_key_value in zip(query_grids, key_grids, value_grids, strict=True)
        ]
        return torch.cat(grids)[:, 0] if one_each else self._row(grids)

    def first(self, states: Tensor) -> Tensor:
        return states[self._starts]

    def mean(self, states: Tensor) -> Tensor:
        sums = self._padded(states).sum(dim=1, dtype=torch.float32)
        return sums / self._real.sum(dim=1, keepdim=True)

    def spread(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """One padded grid, and which of its cells hold a token."""
        return self._padded(states), self._real

    def padded(self, pad_id: int | None) -> dict[str, Tensor]:
        """The batch as a transformers model takes it."""
        ids = self._padded(self._ids).masked_fill(~self._real, pad_id or 0)
        return {"input_ids": ids, "attention_mask": self._real.long()}

    def unpadded(self, grid: Tensor) -> Tensor:
        """What a transformers model gives back, as a row."""
        return grid.flatten(0, 1).index_select(0, self._cell_of)

    def _padded(self, row: Tensor) -> Tensor:
        # Not by indexing, whose gradient a GPU would add up one padding cell at a time.
        cells = row.new_zeros(self._real.numel(), *row.shape[1:]).index_copy_(0, self._cell_of, row)
        return torch.unflatten(cells, 0, self._real.shape)

    def _grids(self, row: Tensor) -> list[Tensor]:
        return [self._padded(row)]

    def _row(self, grids: list[Tensor]) -> Tensor:
        return self.unpadded(grids[0])

    def _attention_mask(self) -> Tensor | None:
        return self._real[:, None, None]


class PackedInRuns(Packed):
    """A grid for each run of equal lengths, which suits a CPU: nothing is copied or masked."""

    def __init__(self, sequences: Sequence[TokenIds], device: torch.device) -> None:
        super().__init__(sequences, device)
        self._shapes = [(len(list(run)), length) for length, run in groupby(sequences, len)]
        self._sizes = [count * length for count, length in self._shapes]

    def mean(self, states: Tensor) -> Tensor:
        return torch.cat([grid.mean(dim=1, dtype=torch.float32) for grid in self._grids(states)])

    def _grids(self, row: Tensor) -> list[Tensor]:
        parts = zip(row.split_with_sizes(self._sizes), self._shapes, strict=True)
        return [torch.unflatten(part, 0, shape) for part, shape in parts]

    def _row(self, grids: list[Tensor]) -> Tensor:
        rows = [grid.flatten(0, 1) for grid in grids]
        return rows[0] if len(rows) == 1 else torch.cat(rows)

    def _attention_mask(self) -> None:
        return None


def pack(sequences: Sequence[TokenIds], device: torch.device, bfloat16: bool = False) -> Packed:
    batch = (PackedInRuns if device.type == "cpu" else Packed)(sequences, device)
    batch.bfloat16 = bfloat16
    return batch


def _attend(heads: int, mask: Tensor | None, *query_key_value: Tensor) -> Tensor:
    query, key, value = (
        torch.unflatten(grid, 2, (heads, -1)).transpose(1, 2) for grid in query_key_value
    )
    return scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)


def hidden_states(backbone: Any, batch: Packed) -> Iterator[Tensor]:
    """Each layer's [token, dimension] states in turn. A layer is run only once it is asked for."""
    if backbone.config.model_type not in PACKED_TYPES:
        output = backbone(**batch.padded(backbone.config.pad_token_id), output_hidden_states=True)
        yield from map(batch.unpadded, output.hidden_states)
        return
    states = batch.embedded(backbone.embeddings)
    yield states
    for block in backbone.encoder.layer:
        states = _run_block(block, states, batch)
        yield states


def final_bos(backbone: Any, batch: Packed, embedded: Tensor | None = None) -> Tensor:
    """The last layer at BOS, all that a classifier reads. The top block skips the other tokens."""
    *lower, top = backbone.encoder.layer
    states = batch.embedded(backbone.embeddings) if embedded is None else embedded
    for block in lower:
        states = _run_block(block, states, batch)
    return _run_block(top, states, batch, bos_only=True)


def _run_block(block: Any, states: Tensor, batch: Packed, *, bos_only: bool = False) -> Tensor:
    product = dense_bfloat16 if batch.bfloat16 else dense

    def added_back(output: Any, found: Tensor, states: Tensor) -> Tensor:
        found = product(output.dense, found).to(states.dtype)
        normed: Tensor = output.LayerNorm(found.add_(states))
        return normed

    TURNS.give_way()
    attention = block.attention.self
    factors = states.bfloat16() if batch.bfloat16 else states
    keys, values = product(attention.key, factors), product(attention.value, factors)
    if bos_only:
        states = factors = batch.first(states)
    parts = (part.to(states.dtype) for part in (product(attention.query, factors), keys, values))
    attended = batch.attended(attention.num_attention_heads, *parts)
    states = added_back(block.attention.output, attended, states)

    TURNS.give_way()
    widened = block.intermediate.intermediate_act_fn(product(block.intermediate.dense, states))
    return added_back(block.output, widened, states)
