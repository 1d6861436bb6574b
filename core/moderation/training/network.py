"""The model while it learns: frozen pretrained weights, low-rank updates and a head."""

from collections.abc import Sequence
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn

from ...errors import BabelscopeError
from ...model.adapter import HEAD_PREFIX, Adapter, Head
from ...model.forward import PACKED_TYPES, Packed, final_bos
from ...model.tokens import TokenIds

_ALPHA = 32  # LoRA scales its update by alpha / rank, so one learning rate suits every rank


class Network(nn.Module):
    def __init__(self, backbone: Any, rank: int, layers: int) -> None:
        super().__init__()
        if backbone.config.model_type not in PACKED_TYPES:
            raise BabelscopeError(
                f"Cannot fine-tune a model of type {backbone.config.model_type}. "
                f"Start from one of these types: {', '.join(sorted(PACKED_TYPES))}."
            )
        self.rank, self.layers = rank, min(layers, len(backbone.encoder.layer))
        self.backbone = backbone
        learning = set(backbone.encoder.layer[-self.layers :].modules())
        targets = [
            name
            for name, module in backbone.named_modules()
            if isinstance(module, nn.Linear) and module in learning
        ]
        inject_adapter_in_model(
            LoraConfig(r=rank, lora_alpha=_ALPHA, target_modules=targets), backbone
        )
        self.head = Head(backbone.config.hidden_size)

    def forward(self, sequences: Sequence[TokenIds]) -> Tensor:
        """One logit for each sequence."""
        batch = Packed(sequences, self.head.dense.weight.device)
        logits: Tensor = self.head(final_bos(self.backbone, batch))
        return logits[:, 0]

    def set_dropout(self, on: bool) -> None:
        """Frozen blocks never drop out: they could not learn from it."""
        self.backbone.encoder.layer[-self.layers :].train(on)

    def learned(self) -> dict[str, Tensor]:
        """What an adapter file holds."""
        return {
            name: value.detach().cpu() * scale for name, (value, scale) in self._slots().items()
        }

    def go_on_from(self, adapter: Adapter) -> None:
        with torch.no_grad():
            for name, (value, scale) in self._slots().items():
                value.copy_(adapter.tensors[name] / scale)

    def _slots(self) -> dict[str, tuple[Tensor, float]]:
        """Each trainable tensor, with the factor that it is stored times."""
        slots: dict[str, tuple[Tensor, float]] = {
            HEAD_PREFIX + name: (value, 1.0) for name, value in self.head.named_parameters()
        }
        for name, module in self.backbone.named_modules():
            if isinstance(module, LoraLayer):
                slots[f"{name}.lora_A"] = module.lora_A.get_parameter("default.weight"), 1.0
                up = module.lora_B.get_parameter("default.weight")
                slots[f"{name}.lora_B"] = up, module.scaling["default"]
        return slots
