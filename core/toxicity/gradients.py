"""How sharply a classifier's verdict turns on each token."""

import torch

from ..model.loading import LoadedModel
from ..model.tokens import TokenIds
from .labels import Readout


def gradient_norms(model: LoadedModel, ids: TokenIds, readout: Readout) -> list[float]:
    """The length of the rude logit's gradient at each token of layer 0."""
    assert model.classifier is not None
    with torch.inference_mode(False), torch.enable_grad():
        words = model.backbone.get_input_embeddings()(torch.tensor([ids], device=model.device))
        whole = model.backbone if model.card else model.classifier
        output = whole(inputs_embeds=words.requires_grad_(), output_hidden_states=True)
        [logits] = model.classifier(output.last_hidden_state[:, 0]) if model.card else output.logits
        rude = logits[list(readout.rude)].max() - (logits.mean() if readout.exclusive else 0)
        [gradient] = torch.autograd.grad(rude, output.hidden_states[0])
    norms: list[float] = gradient[0].float().norm(dim=1).tolist()
    return norms
