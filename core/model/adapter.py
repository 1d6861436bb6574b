"""A trained detector on disk: low-rank updates to a base model, and a head on BOS."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ..errors import BabelscopeError, first_line
from ..runtime.files import atomic_path
from .names import CARD_FILE

FORMAT_VERSION = 2
WEIGHTS_FILE = "adapter.safetensors"
HEAD_PREFIX = "head."
WORDS = "embeddings.word_embeddings"


class Head(nn.Module):
    """BOS to logits through a dense layer and tanh, as in RoBERTa's classifiers."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.dense = nn.Linear(width, width)
        self.out_proj = nn.Linear(width, outputs)

    def forward(self, bos: Tensor) -> Tensor:
        logits: Tensor = self.out_proj(torch.tanh(self.dense(bos)))
        return logits


@dataclass(frozen=True)
class Card:
    base: str
    base_digest: str | None
    """Set when the base is a folder, whose weights could change under the adapter."""
    rank: int
    layers: int
    max_tokens: int
    threshold: float
    training: dict[str, Any]
    """Settings, sources and held-out figures, for the record."""
    # Format 1 has none of these.
    base_revision: str | None = None
    """The hub commit of the base that it was trained on."""
    kinds: list[str] = field(default_factory=list)
    """What the head's outputs score, after the first, which is rudeness."""
    folds_typing: bool = False
    """Whether it reads text without case or final punctuation."""
    word_rank: int = 0
    """The rank of its update to the word vectors, if it has one."""


@dataclass(frozen=True)
class Adapter:
    card: Card
    tensors: dict[str, Tensor]
    """`head.*`, and `<layer>.lora_A` and `<layer>.lora_B`, whose product B·A adds to the layer."""

    @classmethod
    def read(cls, folder: Path) -> "Adapter":
        try:
            fields = json.loads((folder / CARD_FILE).read_text(encoding="utf-8"))
            if (version := fields.pop("format_version")) > FORMAT_VERSION:
                raise BabelscopeError(
                    f"The detector in {folder} has format {version}, and this release reads up to "
                    f"{FORMAT_VERSION}. Upgrade Babelscope."
                )
            # Cloned so that the file is not kept mapped, and can be replaced.
            tensors = {name: t.clone() for name, t in load_file(folder / WEIGHTS_FILE).items()}
            return cls(Card(**fields), tensors)
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise BabelscopeError(
                f"The detector in {folder} is damaged ({first_line(error)}). "
                "Copy it again, or train it again."
            ) from error

    def write(self, folder: Path) -> None:
        with atomic_path(folder / WEIGHTS_FILE) as path:
            path.write_bytes(save({name: t.cpu().contiguous() for name, t in self.tensors.items()}))
        fields = {"format_version": FORMAT_VERSION, **asdict(self.card)}
        with atomic_path(folder / CARD_FILE) as path:
            path.write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")

    def head(self) -> Head:
        head = Head(self.tensors[f"{HEAD_PREFIX}dense.bias"].numel(), 1 + len(self.card.kinds))
        head.load_state_dict({name: self.tensors[HEAD_PREFIX + name] for name in head.state_dict()})
        return head

    def changed_weights(self) -> list[str]:
        """Those that `apply_to` replaces, by their names in the base model."""
        return [f"{layer}.weight" for layer in self._layers() if layer != WORDS]

    def merge_into(self, backbone: nn.Module) -> None:
        for layer, update in self._updates().items():
            _merge(backbone.get_submodule(layer), *update)

    def apply_to(self, backbone: nn.Module) -> None:
        """As `merge_into`, but a word's vector changes as it is looked up: the table is huge."""
        for layer, (up, down) in self._updates().items():
            module = backbone.get_submodule(layer)
            if layer == WORDS:
                module.register_buffer("lora_B", up)
                module.register_buffer("lora_A", down)
                module.register_forward_hook(_with_update)
            else:
                _merge(module, up, down)

    def _layers(self) -> list[str]:
        return [name.removesuffix(".lora_A") for name in self.tensors if name.endswith(".lora_A")]

    def _updates(self) -> dict[str, tuple[Tensor, Tensor]]:
        full = {name: tensor.float() for name, tensor in self.tensors.items()}
        return {name: (full[f"{name}.lora_B"], full[f"{name}.lora_A"]) for name in self._layers()}


def _merge(layer: Any, up: Tensor, down: Tensor) -> None:
    layer.weight.data = torch.addmm(layer.weight.data, up, down)


def _with_update(table: Any, given: tuple[Tensor], found: Tensor) -> Any:
    return found + table.lora_B[given[0]] @ table.lora_A


def is_adapter(folder: Path) -> bool:
    return (folder / CARD_FILE).is_file()
