"""A whole training run: start or resume, learn, calibrate, and write the detector."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import roc_auc_score

from ..errors import BabelscopeError, first_line
from ..model import hub
from ..model.adapter import HEAD_PREFIX, Adapter, Card, is_adapter
from ..model.devices import choose_device
from ..model.loading import open_base
from ..model.names import location_of
from ..model.tokens import truncated
from ..progress import Progress, silent
from . import checkpoint
from .calibration import Calibration, best_threshold, everyday_weights, score_bands
from .examples import Examples
from .loop import Loop
from .network import Network
from .settings import TrainingSettings
from .validation import Validator

_VALIDATE_AT = (0.05, 0.3, 0.65)  # shares of the run; the first shows early whether it learns
_ROWS_FOR_A_GLANCE = 300  # validation on the way uses these; the last one uses every held-out row


def train(
    examples: Examples,
    settings: TrainingSettings,
    output: Path,
    *,
    device: str | None = None,
    progress: Progress = silent,
    report: Callable[[str], None] = lambda line: None,
) -> Card:
    """Write a detector to `output`, resuming from the checkpoint there if there is one."""
    _claim(output)
    place = choose_device(device)
    base, base_folder, start = open_base(settings.model, progress)
    torch.manual_seed(settings.seed)
    shape = start.card if start else settings
    network = Network(base.backbone, shape.rank, shape.layers)
    if start:
        network.go_on_from(start)
    network.to(place)

    limit = base.tokenizer.allowed(settings.max_tokens)
    training, held_out = (
        rows.assign(ids=pd.Series(base.tokenizer.encode(list(rows["text"])), rows.index))
        for rows in (examples.training, examples.held_out)
    )
    training["ids"] = training["ids"].map(lambda ids: truncated(ids, limit))
    loop = Loop(network, training, settings, output / checkpoint.FILE, _digest(training, settings))
    if loop.done:
        report(f"Resuming after step {loop.done:,} of {loop.total:,}.")
    validator = Validator(network, training, limit)
    _learn(loop, validator, held_out, progress, report)

    progress("Calibrating on held-out rows", 0, 0)
    head, logits = validator.run(held_out)
    labels = held_out["label"].to_numpy()
    calibration = Calibration.fit(logits, labels)
    scores = calibration.scores(logits)
    base_name = start.card.base if start else location_of(settings.model)
    own_folder = Path(base_name).is_absolute()
    card = Card(
        base=base_name,
        base_digest=hub.digest(hub.weight_files(base_folder)) if own_folder else None,
        rank=network.rank,
        layers=network.layers,
        max_tokens=limit,
        threshold=best_threshold(scores, labels, everyday_weights(held_out)),
        training={
            "after": start.card.training if start else None,
            "settings": asdict(replace(settings, model=base_name)),
            "steps": loop.total,
            "calibration": asdict(calibration),
            "held_out_auc": round(float(roc_auc_score(labels, logits)), 4),
            "held_out": {
                "bands": score_bands(scores, labels),
                "languages": _measured_languages(held_out),
            },
            "sources": _row_counts(examples),
        },
    )
    Adapter(card, _calibrated(network.learned(head), calibration)).write(output)
    (output / checkpoint.FILE).unlink()
    return card


def check_output(output: Path) -> None:
    if is_adapter(output) or (output / hub.CONFIG).exists():
        raise BabelscopeError(f"{output} already holds a model. Choose another --output.")


def is_finished(examples: Examples, settings: TrainingSettings, output: Path) -> bool:
    """Whether `output` holds this very stage already. Any other detector there is an error."""
    if not is_adapter(output):
        return False
    record = Adapter.read(output).card.training
    same_settings = record["settings"] | {"model": settings.model} == asdict(settings)
    if not same_settings or _learned(record["sources"]) != _learned(_row_counts(examples)):
        raise BabelscopeError(
            f"{output} was trained on other rows or with other settings. "
            "Remove it and the stages after it, or choose another --output."
        )
    return True


def _learned(row_counts: dict[str, Any]) -> dict[str, tuple[int, int]]:
    return {source: (rows["rude"], rows["harmless"]) for source, rows in row_counts.items()}


def _claim(output: Path) -> None:
    check_output(output)
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BabelscopeError(
            f"Cannot make the folder {output} ({first_line(error)}). Choose another --output."
        ) from error


def _digest(training: pd.DataFrame, settings: TrainingSettings) -> str:
    rows = training[["ids", "label", "repeat"]].to_numpy().tolist()
    return hashlib.sha256(repr((rows, settings)).encode()).hexdigest()


def _learn(
    loop: Loop,
    validator: Validator,
    held_out: pd.DataFrame,
    progress: Progress,
    report: Callable[[str], None],
) -> None:
    glance = held_out.sample(frac=1, random_state=0).groupby("label").head(_ROWS_FOR_A_GLANCE // 2)
    stops = {round(loop.total * share) for share in _VALIDATE_AT}
    losses = []
    for loss in loop.steps():
        losses.append(loss)
        progress("Training", loop.done, loop.total)
        if loop.done in stops:
            _, logits = validator.run(glance)
            auc = roc_auc_score(glance["label"], logits)
            report(
                f"Step {loop.done:,} of {loop.total:,}: training loss {np.mean(losses):.3f}, "
                f"AUC {auc:.3f} on {len(glance):,} held-out rows."
            )
            losses.clear()


def _calibrated(
    tensors: dict[str, torch.Tensor], calibration: Calibration
) -> dict[str, torch.Tensor]:
    """Folded into the head, so that an exported checkpoint is calibrated too."""
    weight, bias = f"{HEAD_PREFIX}out_proj.weight", f"{HEAD_PREFIX}out_proj.bias"
    return tensors | {
        weight: tensors[weight] * calibration.slope,
        bias: tensors[bias] * calibration.slope + calibration.offset,
    }


def _row_counts(examples: Examples) -> dict[str, Any]:
    held_out = examples.held_out["source"].value_counts()
    return {
        str(source): {
            "rude": int(labels.sum()),
            "harmless": int((labels == 0).sum()),
            "held_out": int(held_out.get(str(source), 0)),
        }
        for source, labels in examples.training.groupby("source", sort=False)["label"]
    }


def _measured_languages(held_out: pd.DataFrame) -> dict[Any, int]:
    """Rows by language. One whose rows all have the same label tells nothing of a score's worth."""
    both_labels = held_out.groupby("language")["label"].transform("nunique") == 2
    return held_out["language"][both_labels].value_counts().to_dict()
