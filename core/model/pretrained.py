"""Opening a transformers checkpoint, with none of its own code and no random weights."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn

from ..errors import BabelscopeError, first_line
from . import hub
from .architecture import not_an_encoder, require_encoder
from .forward import PACKED_TYPES, hidden_states
from .packing import pack
from .tokens import Tokenizer


@dataclass(frozen=True)
class Pretrained:
    backbone: Any
    tokenizer: Tokenizer
    pooler: nn.Linear | None
    """The dense layer between the last BOS state and a tanh, if it was ever trained."""
    classifier: Any | None
    """The whole sequence classifier around `backbone`, if the checkpoint is one."""


def open_pretrained(name: str, folder: Path) -> Pretrained:
    _check_files(name, folder)
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        classifies = any("SequenceClassification" in kind for kind in config.architectures or ())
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
        tokens = Tokenizer(tokenizer, _token_limit(backbone, tokenizer))
        if config.model_type not in PACKED_TYPES:
            _try_out(backbone, tokens)
    except Exception as error:  # one that reads images too, say, or shortens the text as it goes
        raise not_an_encoder(name, config.model_type) from error
    classifier = model if classifies and not random else None
    return Pretrained(backbone, tokens, _trained_pooler(backbone, classifier), classifier)


def _check_files(name: str, folder: Path) -> None:
    require_encoder(name, folder)
    if not hub.has_vocabulary(folder):
        raise BabelscopeError(
            f"'{name}' has no tokenizer files. Save its tokenizer into the same folder."
        )


def _try_out(backbone: Any, tokenizer: Tokenizer) -> None:
    """Raises unless every layer gives a vector for every token."""
    batch = pack(tokenizer.encode(["One sentence, to try it out.", "Two"]), backbone.device)
    for states in hidden_states(backbone, batch):
        batch.mean(states)


def _token_limit(backbone: Any, tokenizer: Any) -> int:
    # RoBERTa's positions start after its padding id.
    padding = getattr(getattr(backbone, "embeddings", None), "padding_idx", None)
    positions = backbone.config.max_position_embeddings - (0 if padding is None else padding + 1)
    return int(min(positions, tokenizer.model_max_length))


def _trained_pooler(backbone: Any, classifier: Any | None) -> nn.Linear | None:
    # RoBERTa's classifiers keep this layer in their head, BERT's in their backbone.
    head = getattr(classifier, "classifier", None)
    in_head = type(head).__name__.endswith(
        ("RobertaClassificationHead", "CamembertClassificationHead")
    )
    dense = getattr(head if in_head else getattr(backbone, "pooler", None), "dense", None)
    # Biases start at zero, and any training moves them.
    return dense if isinstance(dense, nn.Linear) and dense.bias.any() else None
