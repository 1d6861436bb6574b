"""Frozen dense layers in 8-bit integers, with which an x86 CPU trains about 1.5 times as fast.

Their rounding is small beside the noise of a batch's gradient, but too large for a final score.
"""

import functools
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

Layer = TypeVar("Layer", bound=nn.Module)


class Int8Linear:
    """Stands in for `layer`, forwards and backwards. `typical` are some of its inputs.

    Plain quantisation fails on XLM-R: a few dimensions are huge and nearly constant, and leave the
    rest a handful of steps. So inputs are centred and evened out first, as in SmoothQuant.
    """

    def __init__(self, layer: nn.Linear, typical: Tensor) -> None:
        spread, mean = torch.std_mean(typical, dim=0, correction=0)
        self._scale = (spread + 0.3 * spread.median() + 1e-6).rsqrt()
        self._shift, self._bias = -mean * self._scale, layer.bias + layer.weight @ mean
        self._forwards, self._backwards = (
            _Matrix(layer.weight / self._scale),
            _Matrix(layer.weight.T),
        )

    def __call__(self, states: Tensor) -> Any:
        return _Function.apply(states, self)  # type: ignore[no-untyped-call]

    def forward(self, states: Tensor) -> Tensor:
        product, steps = self._forwards.times(torch.addcmul(self._shift, states, self._scale))
        return torch.addcmul(self._bias, product, steps, out=product)

    def backward(self, gradient: Tensor) -> Tensor:
        product, steps = self._backwards.times(gradient)
        return product.mul_(steps)


class _Matrix:
    def __init__(self, weight: Tensor) -> None:
        # AVX2 adds neighbouring products in 16 bits, so a pair's sum must fit in a byte as well.
        pairs = weight[:, ::2] + weight[:, 1::2]
        self._steps = torch.cat([weight, pairs], dim=1).abs().amax(dim=1).clamp(min=1e-30) / 127
        rounded = (weight / self._steps[:, None]).round_().to(torch.int8).contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def times(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The product, with each row in its own step, and those steps."""
        largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        steps = largest.clamp_(min=1e-30).div_(127)
        # The product wants bytes from 0 to 255, but only the cast to signed ones is vectorised.
        rounded = (rows * steps.reciprocal()).round_().to(torch.int8).view(torch.uint8).add_(128)
        weights, output = (self._packed, self._steps, self._zeros), (1.0, 0, torch.float32)
        product = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, *weights, None, *output, "none", [], ""
        )
        return product, steps


class _Function(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, layer: Int8Linear) -> Tensor:
        context.layer = layer
        return layer.forward(states)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        return context.layer.backward(gradient), None


def inputs_of_layers(layers: Iterable[Layer], run: Callable[[], object]) -> dict[Layer, Tensor]:
    """What each layer is given during `run`."""
    seen: dict[Layer, Tensor] = {}
    hooks = [
        layer.register_forward_pre_hook(lambda layer, given: seen.update({layer: given[0]}))
        for layer in layers
    ]
    run()
    for hook in hooks:
        hook.remove()
    return seen


@functools.cache
def can_use_int8() -> bool:
    """The calls are private to PyTorch, so they are used only if they give the plain result."""
    if not torch.cpu.get_capabilities().get("avx2"):
        return False
    values = torch.randn(48, 32, generator=torch.Generator().manual_seed(0))
    states, layer = values[:32], nn.Linear(32, 16).requires_grad_(False)
    layer.weight.copy_(values[32:])
    try:
        return bool((Int8Linear(layer, states)(states) - layer(states)).abs().median() < 0.1)
    except (AttributeError, RuntimeError, TypeError):
        return False
