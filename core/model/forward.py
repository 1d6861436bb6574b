"""The forward pass over a packed batch."""

from collections.abc import Iterator
from typing import Any

from torch import Tensor

from ..runtime.jobs import TURNS
from .packing import Packed
from .products import dense

# These share BERT's blocks, which we step through ourselves. Other encoders run as published.
PACKED_TYPES = frozenset({"bert", "camembert", "roberta", "xlm-roberta"})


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
    keys, values = dense(attention.key, states), dense(attention.value, states)
    if bos_only:
        states = batch.first(states)
    queries = dense(attention.query, states)
    attended = batch.attended(attention.num_attention_heads, queries, keys, values)
    states = _added_back(block.attention.output, attended, states)

    TURNS.give_way()
    widened = block.intermediate.intermediate_act_fn(dense(block.intermediate.dense, states))
    return _added_back(block.output, widened, states)


def _added_back(output: Any, found: Tensor, states: Tensor) -> Tensor:
    normed: Tensor = output.LayerNorm(dense(output.dense, found).add_(states))
    return normed
