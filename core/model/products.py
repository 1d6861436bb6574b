"""A dense layer's product, by the quickest way for the number of tokens.

On an x86 CPU a product begins by rearranging the weights, which for one sentence takes as long as
the arithmetic. So a rearranged copy is made when few tokens first come, and lives as long as the
weights do. For many tokens the plain product is the quicker one, except on AMD's processors with
AVX-512: the pre-packed product uses those instructions there, and the plain one does not.
"""

from collections.abc import MutableMapping
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.utils.weak import WeakIdKeyDictionary

_FEW_TOKENS = 96
_TYPICAL_TOKENS = 16
_CAN_PREPACK = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
# Only AMD has SSE4a.
_ALWAYS_PREPACK = all(torch.cpu.get_capabilities().get(flag) for flag in ("sse4a", "avx512_f"))
_prepacked: MutableMapping[Tensor, Tensor] = WeakIdKeyDictionary()


def dense(layer: Any, states: Tensor) -> Tensor:
    quicker = states.shape[0] <= _FEW_TOKENS or _ALWAYS_PREPACK
    if quicker and _suits_prepacking(layer, states):
        weight = layer.weight
        if (packed := _prepacked.get(weight)) is None:
            packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_TOKENS)
            _prepacked[weight] = packed
        product = torch.ops.mkldnn._linear_pointwise(states, packed, layer.bias, "none", [], "")
    else:
        product = layer(states)
    return cast(Tensor, product)


def _suits_prepacking(layer: Any, states: Tensor) -> bool:
    """A layer in training has an update wrapped around it, and needs gradients."""
    plain = type(layer) is nn.Linear and not torch.is_grad_enabled()
    return _CAN_PREPACK and plain and states.is_cpu and states.dtype == torch.float32
