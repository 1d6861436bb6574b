"""One copy of each model for the whole process."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn

from ..errors import BabelscopeError, operators_concern
from ..progress import Progress
from . import hub, shelf
from .adapter import WEIGHTS_FILE, Adapter, Card, is_adapter
from .batching import Batcher
from .devices import choose_device, choose_dtype, is_out_of_memory
from .forward import PACKED_TYPES, final_bos
from .names import location_of, title_of
from .packing import pack
from .pretrained import Pretrained, open_pretrained
from .tokens import TokenIds, Tokenizer
from .weights import place_weights


@dataclass(frozen=True, eq=False)
class LoadedModel:
    backbone: Any
    tokenizer: Tokenizer
    pooler: nn.Linear | None
    classifier: Any | None
    """Our `Head`, somebody else's whole sequence classifier, or nothing."""
    card: Card | None
    fingerprint: str
    device: torch.device
    batcher: Batcher

    def logits(self, sequences: list[TokenIds]) -> Tensor:
        batch = pack(sequences, self.device)
        classifier: Any = self.classifier
        if self.card:
            logits = classifier(final_bos(self.backbone, batch))
        elif self.backbone.config.model_type in PACKED_TYPES:
            states = final_bos(self.backbone, batch)[:, None]
            # BERT pools in its backbone, RoBERTa in its head.
            pooler = self.backbone.pooler
            logits = classifier.classifier(states if pooler is None else pooler(states))
        else:
            logits = classifier(**batch.padded(self.backbone.config.pad_token_id)).logits
        return cast(Tensor, logits)


_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
# While it builds a model, transformers changes process-wide settings of torch.
_building = threading.Lock()


def load_model(
    name: str, device: str | None, progress: Progress, half: bool | None = None
) -> LoadedModel:
    """The process's copy of a model, read again only if its files changed or it was let go."""
    with operators_concern(f"Could not load {title_of(name)}."):
        place, location = choose_device(device), location_of(name)
        dtype = choose_dtype(place, half)
        lock = _locks[location]
        while not lock.acquire(timeout=0.2):
            progress(f"Loading {title_of(name)}", 0, 0)
        try:
            folder = hub.model_folder(name, progress)
            edition = shelf.Edition.of(location, f"{place} {dtype}", folder)
            if (model := shelf.take(edition)) is None:
                shelf.make_room(edition)
                shelf.keep(edition, model := _read(name, folder, place, dtype, progress))
            return model
        except OSError as error:
            raise BabelscopeError(
                f"Could not read {error.filename or location} ({error.strerror}). "
                "Check that it is there and may be read, then try again."
            ) from error
        finally:
            lock.release()


def open_base(name: str, progress: Progress) -> tuple[Pretrained, Path, Adapter | None]:
    """A private copy of a model's pretrained part, its folder, and the adapter that goes on top."""
    folder = hub.model_folder(name, progress)
    adapter = Adapter.read(folder) if is_adapter(folder) else None
    if adapter:
        folder = hub.model_folder(adapter.card.base, progress)
        if adapter.card.base_digest not in (None, hub.digest(hub.weight_files(folder))):
            raise BabelscopeError(
                f"The weights in {folder} are not those that '{name}' was trained on. "
                "Restore them, or train the detector again."
            )
    progress(f"Loading {title_of(name)}", 0, 0)
    with _building:
        return open_pretrained(adapter.card.base if adapter else name, folder), folder, adapter


def _read(
    name: str, folder: Path, device: torch.device, dtype: torch.dtype, progress: Progress
) -> LoadedModel:
    base, base_folder, adapter = open_base(name, progress)
    files = [base_folder / hub.CONFIG, *hub.weight_files(base_folder)]
    pooler, classifier = base.pooler, base.classifier
    if adapter:
        adapter.merge_into(base.backbone)
        classifier = adapter.head().requires_grad_(False)
        pooler = classifier.dense
        files.append(folder / WEIGHTS_FILE)
    # Weights stay mapped from a file of the hub's, which is never rewritten. A user's may be.
    copy = hub.home_of(base_folder) == base_folder
    origin = base_folder, shelf.stamp_of(base_folder)
    try:
        if adapter and classifier:
            changed = adapter.changed_weights()
            place_weights(base.backbone, device, dtype, copy=copy, origin=origin, own=changed)
            place_weights(classifier, device, dtype, copy=False)
        else:  # a classifier holds its backbone
            place_weights(classifier or base.backbone, device, dtype, copy=copy, origin=origin)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise BabelscopeError(
            f"'{name}' does not fit in the GPU's free memory. Close other programs that use it, "
            "or set BABELSCOPE_DEVICE=cpu."
        ) from error
    card = adapter.card if adapter else None
    fingerprint = hub.digest(files) + ("" if dtype == torch.float32 else "-half")
    return LoadedModel(
        base.backbone,
        base.tokenizer,
        pooler,
        classifier,
        card,
        fingerprint,
        device,
        Batcher(device),
    )
