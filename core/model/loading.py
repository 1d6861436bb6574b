"""One copy of each model for the whole process."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn

from ..errors import BabelscopeError
from ..progress import Progress
from . import hub
from .adapter import WEIGHTS_FILE, Adapter, Card, is_adapter
from .batching import Batcher
from .devices import choose_device, is_out_of_memory
from .forward import PACKED_TYPES, Packed, final_bos
from .names import location_of, title_of
from .pretrained import Pretrained, open_pretrained
from .tokens import TokenIds, Tokenizer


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
        batch = Packed(sequences, self.device)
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


_loaded: dict[tuple[Path, torch.device], tuple[object, LoadedModel]] = {}
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
# While it builds a model, transformers changes process-wide settings of torch.
_building = threading.Lock()


def load_model(name: str, device: str | None, progress: Progress) -> LoadedModel:
    """The process's copy of a model, read again only when its files have changed."""
    place = choose_device(device)
    lock = _locks[location_of(name)]
    while not lock.acquire(timeout=0.2):
        progress(f"Loading {title_of(name)}", 0, 0)
    try:
        folder = hub.model_folder(name, progress)
        stamp = _stamp(folder)
        if _loaded.get((folder, place), (None,))[0] != stamp:
            _loaded[folder, place] = stamp, _read(name, folder, place, progress)
        return _loaded[folder, place][1]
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


def _stamp(folder: Path) -> object:
    files = {path.name: path.stat() for path in folder.iterdir() if path.is_file()}
    return {name: (s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in files.items()}


def _read(name: str, folder: Path, device: torch.device, progress: Progress) -> LoadedModel:
    base, base_folder, adapter = open_base(name, progress)
    files = [base_folder / hub.CONFIG, *hub.weight_files(base_folder)]
    pooler, classifier = base.pooler, base.classifier
    if adapter:
        adapter.merge_into(base.backbone)
        classifier = adapter.head().requires_grad_(False)
        pooler = classifier.dense
        files.append(folder / WEIGHTS_FILE)
    try:
        for module in filter(None, (base.backbone, classifier)):
            module.to(device)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise BabelscopeError(
            f"'{name}' does not fit in the GPU's free memory. Close other programs that use it, "
            "or set BABELSCOPE_DEVICE=cpu."
        ) from error
    card = adapter.card if adapter else None
    fingerprint = hub.digest(files)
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
