"""Opening a transformers checkpoint, with none of its own code and no random weights."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from ..errors import BabelscopeError, first_line
from . import hub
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
            f"remove {folder} and fetch them again."
        ) from error

    model.requires_grad_(False)
    backbone = model.base_model
    random = {id(value) for key, value in model.named_parameters() if key in report["missing_keys"]}
    if any(id(value) in random for key, value in backbone.named_parameters() if "pool" not in key):
        raise BabelscopeError(
            f"The weights of '{name}' do not cover the model that its {hub.CONFIG} describes. "
            "Save it again with save_pretrained."
        )
    classifier = model if classifies and not random else None
    return Pretrained(
        backbone,
        Tokenizer(tokenizer, _token_limit(backbone, tokenizer)),
        _trained_pooler(backbone, classifier),
        classifier,
    )


def _check_files(name: str, folder: Path) -> None:
    try:
        config = json.loads((folder / hub.CONFIG).read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise BabelscopeError(
            f"'{name}' has no readable {hub.CONFIG}. Name a folder written by save_pretrained "
            "or by `babelscope train`."
        ) from error
    kind = config.get("model_type", "unknown")
    generates = config.get("is_decoder") or config.get("is_encoder_decoder")
    if generates or kind not in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        raise BabelscopeError(
            f"'{name}' (type {kind}) is not a BERT-family encoder that runs without remote code. "
            "Choose one that is, such as xlm-r, mbert or minilm."
        )
    if not hub.has_vocabulary(folder):
        raise BabelscopeError(
            f"'{name}' has no tokenizer files. Save its tokenizer into the same folder."
        )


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
