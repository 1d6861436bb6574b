"""A model's files: finding them on disk, downloading them if need be, and checking them."""

import functools
import hashlib
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache

from ..errors import BabelscopeError, operators_concern
from ..progress import Progress
from ..runtime.cache import Store
from ..runtime.files import atomic_path
from .names import NAMED_MODELS, location_of
from .repository import CONFIG as CONFIG
from .repository import FAILURES, Repository, download_error, no_weights

MODULES = "modules.json"
"""Lists the steps that sentence-transformers puts after the model."""
PIPELINE_CONFIGS = ("sentence_bert_config.json", "config_sentence_transformers.json")
WEIGHTS = ("model.safetensors", "pytorch_model.bin")
"""In order of preference. Large ones come in several files, listed in an index."""

_INDEX = ".index.json"
_VOCABULARIES = (
    *("tokenizer.json", "vocab.txt", "vocab.json", "tokenizer.model"),
    *("sentencepiece.bpe.model", "sentencepiece.model", "spiece.model", "spm.model"),
)
_TOKENIZER_EXTRAS = (
    *("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "merges.txt"),
    *("bpe.codes", "entity_vocab.json", "word_shape.json", "word_pronunciation.json"),
)
_LARGE_BYTES = 5_000_000
_NOTES = Store("models", version=1, capped=False)


@operators_concern("Could not fetch a model.")
def model_folder(model: str, progress: Progress, revision: str | None = None) -> Path:
    """The folder with this model's files. One that is already on disk needs no network."""
    location = location_of(model)
    if Path(location).is_absolute() and os.path.isdir(location):  # noqa: PTH112, it never raises
        return Path(location)
    damaged = False
    try:
        folder = _downloaded(location, revision)
        damaged = folder is not None and _has_damage(folder)
        return folder if folder and not damaged else _download(model, revision, progress)
    except FAILURES as error:
        raise download_error(model, error, damaged) from error


def add_pipeline(model: str, folder: Path, progress: Progress) -> None:
    """Fetches sentence-transformers' files for a model that another program downloaded.

    The model works without them, so a hub that does not answer is asked only once a day.
    """
    if home_of(folder) == folder or _record_path(folder).exists():
        return
    config = _fields(folder / CONFIG)
    attempt = folder, date.today()
    if classifies(config.get("architectures")) or _NOTES.get(attempt) is not None:
        return
    with suppress(*FAILURES, BabelscopeError):
        _download(model, folder.name, progress)
    _NOTES.put(attempt, {})


def weight_files(folder: Path) -> list[Path]:
    kinds = (sorted(folder.glob(name.replace(".", "*.") + "*")) for name in WEIGHTS)
    return next(filter(None, kinds), [])


def pipeline_files(folder: Path) -> list[Path]:
    return [folder / name for name in _pipeline_names(folder) if (folder / name).is_file()]


def has_vocabulary(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _VOCABULARIES)


def home_of(folder: Path) -> Path:
    """The folder that really holds the files: in the hub's cache, a snapshot has only links."""
    return folder.parents[1] if folder.match("models--*/snapshots/*") else folder


def classifies(architectures: Iterable[str] | None) -> bool:
    return any("SequenceClassification" in kind for kind in architectures or ())


def require_encoder(name: str, folder: Path) -> None:
    """Goes by the configuration alone."""
    from transformers.models.auto import modeling_auto as kinds

    if not (config := _fields(folder / CONFIG)):
        raise BabelscopeError(
            f"'{name}' has no readable {CONFIG}. Name a folder written by save_pretrained "
            "or by `babelscope train`."
        )
    kind = str(config.get("model_type", "unknown"))
    generates = (
        config.get("is_decoder")
        or config.get("is_encoder_decoder")
        or kind in kinds.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
    )
    if generates or kind not in kinds.MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        raise not_an_encoder(name, kind)


def not_an_encoder(name: str, kind: str) -> BabelscopeError:
    return BabelscopeError(
        f"'{name}' (type {kind}) is not a BERT-family encoder that runs without remote code. "
        "Choose one that is, such as xlm-r, mbert or minilm."
    )


def digest(files: Iterable[Path]) -> str:
    """Changes whenever the content of one of the files does."""
    hashes = (_blob_name(path) or _examine(path, stamp(path))["sha256"] for path in files)
    return hashlib.sha256("".join(hashes).encode()).hexdigest()[:24]


def stamp(path: Path) -> tuple[int, ...]:
    """Changes whenever the file is written to."""
    stat = path.stat()
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


@functools.lru_cache(maxsize=256)
def _examine(path: Path, stamp: tuple[int, ...]) -> dict[str, Any]:
    """Hashing a gigabyte takes seconds, so what is found is kept until the stamp changes."""

    def examine() -> dict[str, Any]:
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        return {"sha256": sha256, "parses": path.suffix != ".json" or _json(path) is not None}

    return dict(_NOTES.remembered((path, stamp), examine)) if stamp[0] > _LARGE_BYTES else examine()


def _is_damaged(path: Path, etag: str | None) -> bool:
    """A large file's etag is its SHA-256. What a small one's is differs between mirrors."""
    found = _examine(path, stamp(path))
    if etag and re.fullmatch("[0-9a-f]{64}", etag):
        return bool(found["sha256"] != etag)
    return not found["parses"]


def _has_damage(folder: Path) -> bool:
    record = _record_path(folder)
    etags = _fields(record)
    names = (CONFIG, *_VOCABULARIES, *_TOKENIZER_EXTRAS, *_pipeline_names(folder))
    files = {*(folder / name for name in (*names, *etags)), *weight_files(folder)}
    for path in files:
        recorded = etags.get(path.relative_to(folder).as_posix())
        if recorded and path.exists() and max(stamp(path)[1:]) < record.stat().st_mtime_ns:
            continue  # checked as it was downloaded, and not written to since
        etag = recorded or _blob_name(path)
        if _is_damaged(path, etag) if path.exists() else etag:
            return True
    return False


def _blob_name(path: Path) -> str | None:
    """Where it can, the hub's cache links each file to a blob that is named by its etag."""
    blob = path.readlink() if path.is_symlink() else None
    return blob.name if blob and blob.parent.name == "blobs" else None


def _record_path(folder: Path) -> Path:
    """Each downloaded file's etag, which on Windows no link tells. It travels with HF_HOME."""
    return home_of(folder) / f".babelscope-{folder.name}.json"


def _json(path: Path) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def _fields(path: Path) -> dict[str, Any]:
    return fields if isinstance(fields := _json(path), dict) else {}


def _pipeline_names(folder: Path) -> list[str]:
    """The files that its steps may have."""
    with suppress(TypeError, KeyError):
        steps = [step["path"] for step in _json(folder / MODULES)]
        own = (step for step in steps if re.fullmatch(r"\w[\w.-]*", step))
        names = (f"{step}/{name}" for step in own for name in (CONFIG, *WEIGHTS))
        return [MODULES, *PIPELINE_CONFIGS, *names]
    return [MODULES]


def _shards(index: Path) -> list[str]:
    return sorted(set(_fields(index).get("weight_map", {}).values()))


def _downloaded(repository: str, revision: str | None) -> Path | None:
    """The weights come last, so a folder that has them all is complete."""
    config = try_to_load_from_cache(repository, CONFIG, revision=revision)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    weights = {path.name for path in weight_files(folder) if path.exists()}
    indexed = (_shards(folder / name) for name in weights if name.endswith(_INDEX))
    whole = weights.intersection(WEIGHTS) or any(s and weights.issuperset(s) for s in indexed)
    return folder if whole and has_vocabulary(folder) else None


def _download(model: str, revision: str | None, progress: Progress) -> Path:
    repository = Repository(location_of(model), revision, progress)
    etags: dict[str, str] = {}

    def fetch(name: str) -> Path:
        etags[name] = repository.etag(name)
        for afresh in (False, True):
            if not _is_damaged(path := repository.fetch(name, afresh=afresh), etags[name]):
                return path
        raise OSError(f"{name} arrives damaged")

    folder = fetch(CONFIG).parent
    if model not in NAMED_MODELS:
        require_encoder(model, folder)  # before gigabytes are fetched in vain
    for name in repository.present([*_VOCABULARIES, *_TOKENIZER_EXTRAS, MODULES]):
        fetch(name)
    steps = repository.present(_pipeline_names(folder))
    for name in steps:
        if not (name.endswith(WEIGHTS[1]) and name.replace(WEIGHTS[1], WEIGHTS[0]) in steps):
            fetch(name)

    kinds = [name + suffix for name in WEIGHTS for suffix in ("", _INDEX)]
    kinds.sort(key=lambda name: not (folder / name).exists())
    if not (weights := next((name for name in kinds if repository.present([name])), None)):
        raise no_weights(repository.name)
    fetch(weights)
    for shard in _shards(folder / weights) if weights.endswith(_INDEX) else ():
        fetch(shard)

    with atomic_path(_record_path(folder)) as scratch:
        scratch.write_text(json.dumps(etags), encoding="utf-8")
    # A killed download leaves up to a gigabyte that the hub's client never looks at again.
    for leftover in (home_of(folder) / "blobs").glob("*.incomplete"):
        if leftover.name.partition(".")[0] in etags.values():
            leftover.unlink(missing_ok=True)
    return folder
