"""The models that have a short name."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class NamedModel:
    title: str
    phrase: str
    """Its name inside a sentence."""
    location: str


NAMED_MODELS = {
    "detector": NamedModel("Detector", "the detector", str(Path(__file__).parent / "detector")),
    "xlm-r": NamedModel("Untuned XLM-R", "untuned XLM-R", "FacebookAI/xlm-roberta-base"),
    "mbert": NamedModel("mBERT", "mBERT", "google-bert/bert-base-multilingual-cased"),
    "minilm": NamedModel(
        "MiniLM", "MiniLM", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    ),
}
DEFAULT_MODEL = "detector"
BASE_MODEL = "xlm-r"


def location_of(model: str) -> str:
    """The hub id or absolute folder that `model` stands for."""
    if model in NAMED_MODELS:
        return NAMED_MODELS[model].location
    with suppress(OSError, RuntimeError):  # too long for a path, or the home of no user
        if (folder := Path(model).expanduser()).is_dir():
            return str(folder.resolve())
    return model


def title_of(model: str) -> str:
    return NAMED_MODELS[model].title if model in NAMED_MODELS else model
