"""The forward pass, over sequences laid end to end so that no work goes into padding."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

from .tokens import TokenIds

# These share BERT's blocks, which we step through ourselves. Other encoders run as published.
PACKED_TYPES = frozenset({"bert", "camembert", "roberta", "xlm-roberta"})


class Packed:
    """A batch as one long row of tokens. Neighbours of equal length share an attention call."""

    def __init__(self, sequences: Sequence[TokenIds], device: torch.device) -> None:
        self.runs = [torch.tensor(list(run), device=device) for _, run in groupby(sequences, len)]
        self.lengths = torch.tensor([len(ids) for ids in sequences], device=device)
        self.starts = self.lengths.cumsum(0) - self.lengths

    def unpack(self, states: Tensor) -> list[Tensor]:
        """[token, dimension] as one [sequence, position, dimension] for each run."""
        parts = torch.split(states, [run.numel() for run in self.runs])
        return [part.view(*run.shape, -1) for part, run in zip(parts, self.runs, strict=True)]

    def first(self, states: Tensor) -> Tensor:
        return states[self.starts]

    def mean(self, states: Tensor) -> Tensor:
        return torch.cat([part.mean(dim=1) for part in self.unpack(states)])

    def padded(self, pad_id: int | None) -> dict[str, Tensor]:
        """The batch as a transformers model takes it."""
        rows = [row for run in self.runs for row in run]
        ids = pad_sequence(rows, batch_first=True, padding_value=pad_id or 0)
        mask = torch.arange(ids.shape[1], device=ids.device) < self.lengths[:, None]
        return {"input_ids": ids, "attention_mask": mask.long()}


def hidden_states(backbone: Any, batch: Packed) -> Iterator[Tensor]:
    """Each layer's [token, dimension] states in turn, from the embedding output upward."""
    if backbone.config.model_type not in PACKED_TYPES:
        inputs = batch.padded(backbone.config.pad_token_id)
        for states in backbone(**inputs, output_hidden_states=True).hidden_states:
            yield states[inputs["attention_mask"].bool()]
        return
    states = _embed(backbone, batch)
    yield states
    for block in backbone.encoder.layer:
        states = _run_block(block, states, batch)
        yield states


def final_bos(backbone: Any, batch: Packed) -> Tensor:
    """The last layer at BOS, all that a classifier reads. The top block skips the other tokens."""
    *lower, top = backbone.encoder.layer
    states = _embed(backbone, batch)
    for block in lower:
        states = _run_block(block, states, batch)
    return _run_block(top, states, batch, bos_only=True)


def _embed(backbone: Any, batch: Packed) -> Tensor:
    return torch.cat([backbone.embeddings(input_ids=run).flatten(0, 1) for run in batch.runs])


def _run_block(block: Any, states: Tensor, batch: Packed, *, bos_only: bool = False) -> Tensor:
    attention = block.attention.self
    keys, values = batch.unpack(attention.key(states)), batch.unpack(attention.value(states))
    if bos_only:
        states = batch.first(states)
        queries = attention.query(states)[:, None].split([len(run) for run in batch.runs])
    else:
        queries = batch.unpack(attention.query(states))
    heads = attention.num_attention_heads
    attended = torch.cat([_attend(heads, *run) for run in zip(queries, keys, values, strict=True)])
    states = block.attention.output(attended, states)
    output: Tensor = block.output(block.intermediate(states), states)
    return output


def _attend(heads: int, *query_key_value: Tensor) -> Tensor:
    query, key, value = (
        torch.unflatten(x, 2, (heads, -1)).transpose(1, 2) for x in query_key_value
    )
    return scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2).flatten(0, 1)
