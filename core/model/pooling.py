"""From token states on the device to arrays on the host."""

from itertools import islice

import torch

from ..arrays import Vectors, finite
from .forward import PACKED_TYPES, hidden_states
from .loading import LoadedModel
from .packing import pack
from .tokens import TokenIds
from .views import View


def pooled_views(
    model: LoadedModel, sequences: list[TokenIds], *, depth: int, name: str
) -> dict[View, Vectors]:
    """Every pooling of every layer up to `depth`, from one pass. `name` is for an error."""
    config, batch = model.backbone.config, pack(sequences, model.device)
    if config.model_type not in PACKED_TYPES:
        depth = config.num_hidden_layers  # these cannot stop early
    pooled = {}
    for layer, states in enumerate(islice(hidden_states(model.backbone, batch), depth + 1)):
        pooled[View("mean", layer)] = batch.mean(states)
        pooled[View("bos", layer)] = batch.first(states)
    if model.pooler is not None and depth == config.num_hidden_layers:
        pooled[View("pooler", depth)] = torch.tanh(model.pooler(pooled[View("bos", depth)]))
    # One copy to the host, as each makes it wait for the device.
    stacked = torch.stack([vectors.float() for vectors in pooled.values()]).cpu().numpy()
    return dict(zip(pooled, finite(stacked, name), strict=True))


def token_layers(model: LoadedModel, sequences: list[TokenIds]) -> Vectors:
    """[token, layer, dimension]."""
    layers = hidden_states(model.backbone, pack(sequences, model.device))
    return torch.stack(list(layers), dim=1).float().cpu().numpy()
