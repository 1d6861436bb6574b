"""Dense layers' matrix products, which are nearly all of a model's work on a CPU."""

import functools
from collections.abc import MutableMapping
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import linear
from torch.utils.weak import WeakIdKeyDictionary

from ..runtime.jobs import in_long_job

_FEW_TOKENS = 96
_TYPICAL_TOKENS = 16
# Only AMD has SSE4a.
_ALWAYS_PREPACK = all(torch.cpu.get_capabilities().get(flag) for flag in ("sse4a", "avx512_f"))
_narrowed: MutableMapping[Tensor, Tensor] = WeakIdKeyDictionary()
_prepacked: MutableMapping[Tensor, Tensor] = WeakIdKeyDictionary()


def dense(layer: Any, states: Tensor) -> Tensor:
    """A dense layer's product, by the quickest way for the number of tokens.

    On an x86 CPU a product begins by rearranging the weights, which for one sentence is a large
    part of the work. So a rearranged copy is kept once somebody types. For a file that gains
    nothing, except on AMD's processors with AVX-512, which only this way uses.
    """
    quicker = _ALWAYS_PREPACK if states.shape[0] > _FEW_TOKENS else not in_long_job.get()
    # A layer in training has an update wrapped around it, and needs gradients.
    plain = type(layer) is nn.Linear and not torch.is_grad_enabled()
    if quicker and plain and states.is_cpu and _can_prepack(states.dtype):
        if (packed := _prepacked.get(layer.weight)) is None:
            packed = _prepacked[layer.weight] = _prepack(layer.weight)
        return _prepacked_product(states, packed, layer.bias)
    return cast(Tensor, layer(states))


def dense_bfloat16(layer: Any, states: Tensor) -> Tensor:
    """The same with 8 bits of each factor. Sums are still made in float32."""
    prepacked = _can_prepack(torch.bfloat16)
    if (weight := _narrowed.get(layer.weight)) is None:
        weight = layer.weight.bfloat16()
        weight = _narrowed[layer.weight] = _prepack(weight) if prepacked else weight
    product = _prepacked_product if prepacked else linear
    return product(states.bfloat16(), weight, layer.bias.bfloat16())


def _prepack(weight: Tensor) -> Tensor:
    return cast(Tensor, torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_TOKENS))


def _prepacked_product(states: Tensor, packed: Tensor, bias: Tensor) -> Tensor:
    return cast(Tensor, torch.ops.mkldnn._linear_pointwise(states, packed, bias, "none", [], ""))


@functools.cache
def _can_prepack(dtype: torch.dtype) -> bool:
    """The calls are private to PyTorch, so they are used only if they give the plain result."""
    if not torch.backends.mkl.is_available():  # type: ignore[no-untyped-call]
        return False
    weight = (torch.arange(128) % 5 - 2).reshape(8, 16).to(dtype)  # small enough to be exact
    states, bias = weight[:3].clone(), weight.new_ones(8)
    try:
        found = _prepacked_product(states, _prepack(weight), bias)
    except (AttributeError, RuntimeError, TypeError):
        return False
    return torch.equal(found, linear(states, weight, bias))


def has_bfloat16() -> bool:
    """Whether the processor has instructions for it. Without them it is far slower."""
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
