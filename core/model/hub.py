"""Finding a model's files on disk, after downloading them if need be."""

import hashlib
import io
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from tqdm import tqdm

from ..errors import BabelscopeError, first_line
from ..progress import Progress
from .names import NAMED_MODELS, location_of

CONFIG = "config.json"
_WEIGHTS = ("model*.safetensors*", "pytorch_model*.bin*")  # in order of preference
_VOCABULARY = ("tokenizer.json", "vocab.*", "*.model")
_TOKENIZER_EXTRAS = ("tokenizer_config.json", "*_tokens*.json", "merges.txt")


def model_folder(model: str, progress: Progress) -> Path:
    """The folder with this model's files. One that is already on disk needs no network."""
    location = location_of(model)
    if Path(location).is_absolute() and Path(location).is_dir():
        return Path(location)
    try:
        return _downloaded(location) or _download(location, progress)
    except (HFValidationError, httpx2.HTTPError, OSError) as error:
        raise _download_error(model, error) from error


def weight_files(folder: Path) -> list[Path]:
    return [folder / name for name in _weights_among(path.name for path in folder.iterdir())]


def has_vocabulary(folder: Path) -> bool:
    return bool(_matching((path.name for path in folder.iterdir()), _VOCABULARY))


def digest(files: Iterable[Path]) -> str:
    """Changes whenever the content of one of the files does."""
    return hashlib.sha256("".join(map(_file_digest, files)).encode()).hexdigest()[:24]


def _file_digest(path: Path) -> str:
    if path.is_symlink() and path.resolve().parent.name == "blobs":
        return path.resolve().name  # the hub's cache names each file by its hash
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _matching(names: Iterable[str], patterns: tuple[str, ...]) -> list[str]:
    top_level = (name for name in names if "/" not in name)
    return sorted(name for name in top_level if any(fnmatch(name, p) for p in patterns))


def _weights_among(names: Iterable[str]) -> list[str]:
    names = list(names)
    return next(filter(None, (_matching(names, (pattern,)) for pattern in _WEIGHTS)), [])


def _downloaded(repository: str) -> Path | None:
    config = hub.try_to_load_from_cache(repository, CONFIG)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return folder if weight_files(folder) and has_vocabulary(folder) else None


def _download(repository: str, progress: Progress) -> Path:
    progress(f"Looking up {repository}", 0, 0)
    available = hub.list_repo_files(repository)
    weights = _weights_among(available)
    if CONFIG not in available or not weights:
        raise BabelscopeError(
            f"{repository} holds no PyTorch weights with a {CONFIG}. Choose a transformers model."
        )
    bar = _reporting_bar(f"Downloading {repository}", progress)
    # The configuration comes last, so a folder that has it is complete.
    for name in [*_matching(available, _VOCABULARY + _TOKENIZER_EXTRAS), *weights, CONFIG]:
        path = hub.hf_hub_download(repository, name, tqdm_class=bar)
    return Path(path).parent


def _reporting_bar(stage: str, progress: Progress) -> Any:
    class ReportingBar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if self.total:
                progress(f"{stage} ({self.total / 1e6:,.0f} MB)", self.n, self.total)

        def update_transfer(self, *_: Any, **__: Any) -> None:
            """Its presence makes a Xet download report through one bar instead of two."""

        set_transfer_postfix_str = update_transfer

    return ReportingBar


def _download_error(model: str, error: Exception) -> BabelscopeError:
    refused = isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404)
    if model not in NAMED_MODELS and (refused or isinstance(error, HFValidationError)):
        return BabelscopeError(
            f"'{model}' is neither a folder nor a model that the Hugging Face hub lets us read. "
            f"Check the spelling, set HF_TOKEN for a private model, or use one of: "
            f"{', '.join(NAMED_MODELS)}."
        )
    return BabelscopeError(
        f"Could not download {location_of(model)} ({first_line(error)}). Check the connection "
        "and the free disk space, then try again. Without a network, copy the Hugging Face cache "
        "folder (HF_HOME) from a machine that has the model."
    )
