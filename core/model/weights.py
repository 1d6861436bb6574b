"""Putting a model's weights in their place. Models with one base hold what they share once."""

from collections.abc import Collection, Hashable
from weakref import WeakValueDictionary

import torch
from torch import Tensor, nn

_placed: WeakValueDictionary[Hashable, Tensor] = WeakValueDictionary()


def place_weights(
    module: nn.Module,
    device: torch.device,
    dtype: torch.dtype,
    *,
    copy: bool,
    origin: Hashable | None = None,
    own: Collection[str] = (),
) -> None:
    """`origin` identifies the files that the weights were read from, but for the `own` ones."""
    for name, weights in list(module.named_parameters(remove_duplicate=False)):
        shareable = origin is not None and name not in own
        key = origin, name, device, dtype
        placed = _placed.get(key) if shareable else None
        if placed is None:
            placed = nn.Parameter(weights.to(device, dtype, copy=copy), requires_grad=False)
            if shareable:
                _placed[key] = placed
        owner, _, attribute = name.rpartition(".")
        setattr(module.get_submodule(owner), attribute, placed)
    for name, buffer in module.named_buffers():
        # Rotary frequencies are multiplied by positions, which would magnify their rounding.
        narrows = buffer.is_floating_point() and not name.endswith("inv_freq")
        buffer.data = buffer.to(device, dtype if narrows else buffer.dtype, copy=copy)
