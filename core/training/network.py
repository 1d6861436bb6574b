"""The model while it learns: frozen pretrained weights, low-rank updates and a head."""

import copy
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from ..arrays import Floats
from ..errors import BabelscopeError
from ..model.adapter import HEAD_PREFIX, WORDS, Adapter, Card, Head
from ..model.devices import Batcher
from ..model.forward import PACKED_TYPES, final_bos, pack
from ..model.tokens import TokenIds, windows
from .int8 import Int8Linear, inputs_of_layers

_ALPHA = 32  # LoRA scales its update by alpha / rank, so one learning rate suits every rank
_DIRECTION_SPREAD = 0.03  # that of a dense layer's weights, so that it suits these too
_WORD_SHRINKAGE = 0.6  # better than 1 on left-out sources


class _Dense(nn.Module):
    """A frozen dense layer, plus a low-rank update (LoRA) unless `rank` is 0."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen, self.rank = frozen, rank
        self.scale = _ALPHA / max(rank, 1)
        self.int8: Int8Linear | None = None
        if rank:
            self.down = nn.Linear(frozen.in_features, rank, bias=False).weight
            self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, states: Tensor) -> Tensor:
        frozen = self.int8 if self.int8 and torch.is_grad_enabled() else self.frozen
        found: Tensor = frozen(states)
        if not self.rank:
            return found
        return found.addmm_(states @ self.down.T, self.up.T.to(found.dtype), alpha=self.scale)


class _Words(nn.Module):
    """Frozen word vectors, plus a low-rank update: a few numbers for each word."""

    def __init__(self, frozen: nn.Embedding, rank: int) -> None:
        super().__init__()
        self.frozen, self.rank = frozen, rank
        self.down = nn.Parameter(_DIRECTION_SPREAD * torch.randn(rank, frozen.embedding_dim))
        self.up = nn.Parameter(torch.zeros(frozen.num_embeddings, rank))
        # Whatever the model, numbers of about 1 move a vector by about its own length.
        self.scale = frozen.weight[:5000].std().item() / _DIRECTION_SPREAD / rank**0.5

    def forward(self, ids: Tensor) -> Tensor:
        update = embedding(ids, self.up, sparse=True) @ self.down
        return torch.add(self.frozen(ids), update, alpha=self.scale)


class Network(nn.Module):
    def __init__(self, backbone: Any, card: Card) -> None:
        super().__init__()
        if backbone.config.model_type not in PACKED_TYPES:
            raise BabelscopeError(
                f"Cannot fine-tune a model of type {backbone.config.model_type}. "
                f"Start from one of these types: {', '.join(sorted(PACKED_TYPES))}."
            )
        self.layers = min(card.layers, len(backbone.encoder.layer))
        self.backbone = backbone
        blocks = backbone.encoder.layer
        for block in blocks:
            learns = block in blocks[-self.layers :]
            for name, layer in list(block.named_modules()):
                if isinstance(layer, nn.Linear):
                    block.set_submodule(name, _Dense(layer, card.rank if learns else 0))
        self.word_updates: list[nn.Parameter] = []
        """The parameters whose gradients are sparse."""
        if card.word_rank:
            words = _Words(backbone.get_submodule(WORDS), card.word_rank)
            backbone.set_submodule(WORDS, words)
            self.word_updates.append(words.up)
        self.head = Head(backbone.config.hidden_size, 1 + len(card.kinds))
        # Untuned, XLM-R's BOS is 40 parts constant to one part message, and a head that reads it
        # raw learns nothing for hundreds of steps. So each batch is standardised. Dropout stays
        # off for the same reason: its noise on the constant would drown the message.
        self._standardises = True

    @property
    def device(self) -> torch.device:
        return self.head.dense.weight.device

    @torch.no_grad()
    def quantise(self, typical: list[TokenIds]) -> None:
        """From now on, training steps multiply by the frozen weights in 8-bit integers."""
        layers = [layer for layer in self.modules() if isinstance(layer, _Dense)]
        for layer, states in inputs_of_layers(layers, lambda: self.bos(typical)).items():
            layer.int8 = Int8Linear(layer.frozen, states)

    @torch.no_grad()
    def shrink_words(self) -> None:
        """Part of what a word learned from its few rows is noise, which flags harmless text."""
        for update in self.word_updates:
            update.mul_(_WORD_SHRINKAGE)

    def bos(self, sequences: Sequence[TokenIds]) -> Tensor:
        return final_bos(self.backbone, pack(sequences, self.device))

    def forward(self, sequences: Sequence[TokenIds], bfloat16: bool = False) -> Tensor:
        """The [sequence, output] logits of a training batch."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=bfloat16):
            bos = self.bos(sequences).float()
        if self._standardises:
            mean, spread = _moments(bos)
            bos = (bos - mean) / spread
        logits: Tensor = self.head(bos)
        return logits

    @torch.no_grad()
    def settled_head(self, typical: list[TokenIds]) -> Head:
        """The head for single messages: the moments of typical ones stand in for a batch's."""
        head = copy.deepcopy(self.head).requires_grad_(False)
        if self._standardises:
            mean, spread = _moments(self._all_bos(typical))
            head.dense.weight.div_(spread)
            head.dense.bias.sub_(head.dense.weight @ mean)
        return head

    def worst_logits(self, head: Head, messages: list[TokenIds], limit: int) -> Floats:
        """Each message's rudeness logit: as in scoring, that of its worst window."""
        passages = [windows(ids, limit) for ids in messages]
        logits = head(self._all_bos(list(chain.from_iterable(passages))))[:, 0]
        return np.array([part.max().item() for part in logits.split(list(map(len, passages)))])

    def learned(self, head: Head) -> dict[str, Tensor]:
        """What an adapter file holds. Half precision is ample for all but the head."""
        slots = self._slots(head).items()
        learned = {name: value.detach().cpu() * scale for name, (value, scale) in slots}
        return learned | {name: value.half() for name, value in learned.items() if ".lora_" in name}

    def go_on_from(self, adapter: Adapter) -> None:
        self._standardises = False  # its head has settled already
        with torch.no_grad():
            for name, (value, scale) in self._slots(self.head).items():
                value.copy_(adapter.tensors[name].float() / scale)

    def _all_bos(self, sequences: list[TokenIds]) -> Tensor:
        vectors = torch.empty(len(sequences), self.head.dense.in_features, device=self.device)
        for batch, found in Batcher(self.device).run(sequences, self.bos):
            vectors[batch] = found
        return vectors

    def _slots(self, head: Head) -> dict[str, tuple[Tensor, float]]:
        """Each trainable tensor, with the factor that it is stored times."""
        slots: dict[str, tuple[Tensor, float]] = {
            HEAD_PREFIX + name: (value, 1.0) for name, value in head.named_parameters()
        }
        for name, module in self.backbone.named_modules():
            if isinstance(module, _Dense | _Words) and module.rank:
                slots[f"{name}.lora_A"] = module.down, 1.0
                slots[f"{name}.lora_B"] = module.up, module.scale
        return slots


def _moments(vectors: Tensor) -> tuple[Tensor, Tensor]:
    variance, mean = torch.var_mean(vectors, dim=0, correction=0)
    return mean, (variance + 1e-5).sqrt()
