"""From token states on the device to arrays on the host."""

import torch

from ..arrays import Vectors
from .forward import Packed, hidden_states
from .loading import LoadedModel
from .tokens import TokenIds
from .views import View


def pooled_views(model: LoadedModel, sequences: list[TokenIds]) -> dict[View, Vectors]:
    """Every pooling of every layer, from one pass."""
    batch = Packed(sequences, model.device)
    pooled = {}
    for layer, states in enumerate(hidden_states(model.backbone, batch)):
        pooled[View("mean", layer)] = batch.mean(states)
        pooled[View("bos", layer)] = batch.first(states)
    if model.pooler is not None:
        pooled[View("pooler", layer)] = torch.tanh(model.pooler(pooled[View("bos", layer)]))
    return {view: vectors.cpu().numpy() for view, vectors in pooled.items()}


def token_layers(model: LoadedModel, sequences: list[TokenIds]) -> Vectors:
    """[token, layer, dimension]."""
    layers = hidden_states(model.backbone, Packed(sequences, model.device))
    return torch.stack(list(layers), dim=1).cpu().numpy()
