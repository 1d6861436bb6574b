"""Reading a model, with none of its own code and no random weights, once for the whole process."""

import threading
from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast
from weakref import WeakValueDictionary

import numpy as np
import torch
from torch import Tensor, nn

from .. import settings
from ..arrays import Vectors
from ..errors import BabelscopeError, first_line, operators_concern
from ..progress import Progress
from ..runtime.jobs import TURNS
from . import hub, matmul, model_cache
from .adapter import WEIGHTS_FILE, Adapter, Card, is_adapter
from .devices import Batcher, choose_device, choose_dtype, is_out_of_memory
from .forward import PACKED_TYPES, Packed, final_bos, hidden_states, pack
from .names import NAMED_MODELS, location_of, title_of
from .pooling import Pipeline
from .tokens import TokenIds, Tokenizer, TransformersTokenizer, XlmRobertaTokenizer
from .xlm_roberta import XlmRoberta

# Other models have settings that only transformers knows how to read.
_READ_DIRECTLY = (NAMED_MODELS["xlm-r"].location, NAMED_MODELS["aligned"].location)
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
# While it builds a model, transformers changes process-wide settings of torch.
_building = threading.Lock()
# Models with one base hold what they share once.
_placed: WeakValueDictionary[Hashable, Tensor] = WeakValueDictionary()


@dataclass(frozen=True)
class Pretrained:
    backbone: Any
    tokenizer: Tokenizer
    pooler: nn.Linear | None
    """The dense layer between the last BOS state and a tanh, if it was ever trained."""
    classifier: Any | None
    """The whole sequence classifier around `backbone`, if the checkpoint is one."""


@dataclass(frozen=True, eq=False)
class LoadedModel:
    backbone: Any
    tokenizer: Tokenizer
    pooler: nn.Linear | None
    classifier: Any | None
    """Our `Head`, somebody else's whole sequence classifier, or nothing."""
    pipeline: Pipeline | None
    card: Card | None
    fingerprint: str
    device: torch.device
    dtype: torch.dtype
    """That of its products. For bfloat16, the weights themselves stay in float32."""
    batcher: Batcher

    @property
    def scores_in_bfloat16(self) -> bool:
        """Whether that is quicker here, and was shown to leave the scores as they are."""
        card = self.card
        checked = card and card.base_revision and card.base == NAMED_MODELS["aligned"].location
        return bool(checked) and self.device.type == "cpu" and matmul.has_bfloat16()

    def pack(self, sequences: list[TokenIds], bfloat16: bool = False) -> Packed:
        return pack(sequences, self.device, bfloat16 or self.dtype == torch.bfloat16)

    def logits(self, sequences: list[TokenIds], bfloat16: bool = False) -> Tensor:
        batch = self.pack(sequences, bfloat16)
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

    def on_host(self, values: Tensor, name: str) -> Vectors:
        """What it returned as a float32 array, unless that holds NaN. `name` is for the error."""
        array = values.float().cpu().numpy()
        if np.isfinite(array).all():
            return array
        if self.dtype == torch.float16:
            raise BabelscopeError(
                f"'{name}' returned NaN or infinity in half precision, which is too narrow for "
                "some models. Unset BABELSCOPE_HALF, or leave out half=True."
            )
        raise BabelscopeError(
            f"'{name}' returned NaN or infinity, so its weights are probably damaged. "
            "Fetch or train it again."
        )


def load_model(
    name: str, device: str | None, progress: Progress, half: bool | None = None
) -> LoadedModel:
    """The process's copy of a model, read again only if its files changed or it was let go."""
    with operators_concern(f"Could not load {title_of(name)}."):
        place, location = choose_device(device), location_of(name)
        dtype = choose_dtype(place, settings.half_precision() if half is None else half)
        lock = _locks[location]
        while not lock.acquire(timeout=0.2):
            progress(f"Loading {title_of(name)}", 0, 0)
        try:
            folder = hub.model_folder(name, progress)
            hub.add_pipeline(name, folder, progress)
            edition = model_cache.Edition.of(location, f"{place} {dtype}", folder)
            if (model := model_cache.take(edition)) is None:
                model_cache.make_room(edition)
                model_cache.keep(edition, model := _read(name, folder, place, dtype, progress))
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
        folder = hub.model_folder(adapter.card.base, progress, adapter.card.base_revision)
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
    pooler, classifier, pipeline = base.pooler, base.classifier, None
    if adapter:
        adapter.apply_to(base.backbone)
        classifier = adapter.head().requires_grad_(False)
        pooler = classifier.dense
        files.append(folder / WEIGHTS_FILE)
    else:
        width = base.backbone.config.hidden_size
        pipeline = Pipeline.read(folder, base.tokenizer, width, _positions(base.backbone))
        files += hub.pipeline_files(folder)
    # Weights stay mapped from a file of the hub's, which is never rewritten. A user's may be.
    copy = hub.home_of(base_folder) == base_folder
    origin = base_folder, model_cache.stamp_of(base_folder)
    stored = torch.float32 if dtype == torch.bfloat16 else dtype
    try:
        with TURNS.take(urgent=False):  # two threads at once on an Apple GPU abort the process
            if adapter and classifier:
                changed = adapter.changed_weights()
                _place(base.backbone, device, stored, copy=copy, origin=origin, own=changed)
                _place(classifier, device, stored, copy=False)
            else:  # a classifier holds its backbone
                _place(classifier or base.backbone, device, stored, copy=copy, origin=origin)
            if pipeline:
                pipeline.steps.to(device)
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
        pipeline,
        card,
        fingerprint,
        device,
        dtype,
        Batcher(device),
    )


def _place(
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


def open_pretrained(name: str, folder: Path) -> Pretrained:
    files = folder / "model.safetensors", folder / "tokenizer.json"
    if location_of(name) not in _READ_DIRECTLY or not all(map(Path.is_file, files)):
        return _open_with_transformers(name, folder)
    backbone = XlmRoberta(folder)
    tokenizer = XlmRobertaTokenizer(files[1], _positions(backbone))
    return Pretrained(backbone, tokenizer, _trained_pooler(backbone, None), None)


def _open_with_transformers(name: str, folder: Path) -> Pretrained:
    import transformers

    _check_files(name, folder)
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        classifies = hub.classifies(config.architectures)
        auto = transformers.AutoModelForSequenceClassification
        model, report = (auto if classifies else transformers.AutoModel).from_pretrained(
            folder, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:  # damaged files surface as any type, from several libraries
        raise BabelscopeError(
            f"Could not open '{name}' ({first_line(error)}). If its files are damaged, "
            f"remove {hub.home_of(folder)} and fetch them again."
        ) from error

    model.requires_grad_(False)
    backbone = model.base_model
    random = {id(value) for key, value in model.named_parameters() if key in report["missing_keys"]}
    if any(id(value) in random for key, value in backbone.named_parameters() if "pool" not in key):
        raise BabelscopeError(
            f"The weights of '{name}' do not cover the model that its {hub.CONFIG} describes. "
            "Save it again with save_pretrained."
        )
    try:
        limit = int(min(_positions(backbone), tokenizer.model_max_length))
        tokens = TransformersTokenizer(tokenizer, limit)
        if config.model_type not in PACKED_TYPES:
            _try_out(backbone, tokens)
    except Exception as error:  # one that reads images too, say, or shortens the text as it goes
        raise hub.not_an_encoder(name, config.model_type) from error
    classifier = model if classifies and not random else None
    return Pretrained(backbone, tokens, _trained_pooler(backbone, classifier), classifier)


def _check_files(name: str, folder: Path) -> None:
    hub.require_encoder(name, folder)
    if not hub.has_vocabulary(folder):
        raise BabelscopeError(
            f"'{name}' has no tokenizer files. Save its tokenizer into the same folder."
        )


def _try_out(backbone: Any, tokenizer: Tokenizer) -> None:
    """Raises unless every layer gives a vector for every token."""
    batch = pack(tokenizer.encode(["One sentence, to try it out.", "Two"]), backbone.device)
    for states in hidden_states(backbone, batch):
        batch.mean(states)


def _positions(backbone: Any) -> int:
    # RoBERTa's positions start after its padding id.
    padding = getattr(getattr(backbone, "embeddings", None), "padding_idx", None)
    return int(backbone.config.max_position_embeddings - (0 if padding is None else padding + 1))


def _trained_pooler(backbone: Any, classifier: Any | None) -> nn.Linear | None:
    # RoBERTa's classifiers keep this layer in their head, BERT's in their backbone.
    head = getattr(classifier, "classifier", None)
    in_head = type(head).__name__.endswith(
        ("RobertaClassificationHead", "CamembertClassificationHead")
    )
    dense = getattr(head if in_head else getattr(backbone, "pooler", None), "dense", None)
    # Biases start at zero, and any training moves them.
    return dense if isinstance(dense, nn.Linear) and dense.bias.any() else None
