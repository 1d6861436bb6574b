"""The forward pass over a packed batch."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from .packing import Packed
from .turns import TURNS

# These share BERT's blocks, which we step through ourselves. Other encoders run as published.
PACKED_TYPES = frozenset({"bert", "camembert", "roberta", "xlm-roberta"})
_FEW_TOKENS = 256 if torch.backends.mkl.is_available() else 0  # type: ignore[no-untyped-call]
_VECTOR_WIDTH = 8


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


def final_bos(backbone: Any, batch: Packed) -> Tensor:
    """The last layer at BOS, all that a classifier reads. The top block skips the other tokens."""
    *lower, top = backbone.encoder.layer
    states = batch.embedded(backbone.embeddings)
    for block in lower:
        states = _run_block(block, states, batch)
    return _run_block(top, states, batch, bos_only=True)


def _run_block(block: Any, states: Tensor, batch: Packed, *, bos_only: bool = False) -> Tensor:
    TURNS.give_way()
    attention = block.attention.self
    keys, values = _linear(attention.key, states), _linear(attention.value, states)
    if bos_only:
        states = batch.first(states)
    queries = _linear(attention.query, states)
    attended = batch.attended(attention.num_attention_heads, queries, keys, values)
    states = _added_back(block.attention.output, attended, states)

    TURNS.give_way()
    widened = block.intermediate.intermediate_act_fn(_linear(block.intermediate.dense, states))
    return _added_back(block.output, widened, states)


def _added_back(output: Any, found: Tensor, states: Tensor) -> Tensor:
    normed: Tensor = output.LayerNorm(_linear(output.dense, found).add_(states))
    return normed


def _linear(layer: Any, states: Tensor) -> Tensor:
    """MKL rearranges its right-hand matrix on every call, which for one sentence takes as long as
    the product. So few tokens go on the right, in whole vectors, and the weights on the left.
    """
    tokens = len(states)
    if tokens <= _FEW_TOKENS and states.is_cpu and type(layer) is nn.Linear:
        columns = pad(states, (0, 0, 0, -tokens % _VECTOR_WIDTH)).T
        return torch.addmm(layer.bias[:, None], layer.weight, columns).T[:tokens]
    product: Tensor = layer(states)
    return product
