"""XLM-R read straight from its files, with its weights mapped in place.

Importing transformers takes longer than all the rest of scoring a few messages, and `forward`
needs only the layers. They have the names that transformers gives them, as adapters use those.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import gelu


class XlmRoberta(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.config = SimpleNamespace(**json.loads((folder / "config.json").read_bytes()))
        stored = load_file(folder / "model.safetensors")
        self._stored = {name.removeprefix("roberta."): value for name, value in stored.items()}
        tables = {
            name: nn.Embedding.from_pretrained(self._stored[f"embeddings.{name}.weight"])  # type: ignore[no-untyped-call]
            for name in ("word_embeddings", "position_embeddings", "token_type_embeddings")
        }
        self.embeddings = _Embeddings(tables | {"LayerNorm": self._norm("embeddings")})
        blocks = (self._block(f"encoder.layer.{n}") for n in range(self.config.num_hidden_layers))
        self.encoder = nn.ModuleDict({"layer": nn.ModuleList(blocks)})
        self.pooler = nn.ModuleDict({"dense": self._linear("pooler.dense")})
        del self._stored

    def _block(self, name: str) -> nn.Module:
        parts = ("query", "key", "value")
        attention = nn.ModuleDict({p: self._linear(f"{name}.attention.self.{p}") for p in parts})
        attention.num_attention_heads = self.config.num_attention_heads
        widening = {
            "dense": self._linear(f"{name}.intermediate.dense"),
            "intermediate_act_fn": _Gelu(),
        }
        attending = {"self": attention, "output": self._output(f"{name}.attention.output")}
        return nn.ModuleDict(
            {
                "attention": nn.ModuleDict(attending),
                "intermediate": nn.ModuleDict(widening),
                "output": self._output(f"{name}.output"),
            }
        )

    def _output(self, name: str) -> nn.Module:
        parts = {"dense": self._linear(f"{name}.dense"), "LayerNorm": self._norm(name)}
        return nn.ModuleDict(parts)

    def _linear(self, name: str) -> nn.Module:
        layer = nn.Linear(1, 1)  # at full size, it would first draw random weights
        layer.out_features, layer.in_features = self._stored[f"{name}.weight"].shape
        return self._filled(layer, name)

    def _norm(self, name: str) -> nn.Module:
        layer = nn.LayerNorm(self.config.hidden_size, self.config.layer_norm_eps)
        return self._filled(layer, f"{name}.LayerNorm")

    def _filled(self, layer: nn.Module, name: str) -> nn.Module:
        for part in ("weight", "bias"):
            setattr(layer, part, nn.Parameter(self._stored[f"{name}.{part}"], requires_grad=False))
        return layer


class _Gelu(nn.Module):
    """In place, as fresh memory for the widest states costs more than the function does."""

    def forward(self, states: Tensor) -> Tensor:
        activated: Tensor = (gelu if states.requires_grad else torch.ops.aten.gelu_)(states)
        return activated


class _Embeddings(nn.ModuleDict):
    padding_idx = 1

    def forward(self, input_ids: Tensor) -> Tensor:
        counted = input_ids != self.padding_idx
        positions = counted.cumsum(dim=1) * counted + self.padding_idx
        words = self["word_embeddings"](input_ids) + self["token_type_embeddings"].weight[0]  # type: ignore[index]
        normed: Tensor = self["LayerNorm"](words + self["position_embeddings"](positions))
        return normed
