"""A whole training run: start or resume, learn, calibrate, and write the detector."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import roc_auc_score

from ..arrays import Booleans, Floats
from ..errors import BabelscopeError, first_line
from ..model import hub
from ..model.adapter import Adapter, Card, Head, is_adapter
from ..model.devices import choose_device
from ..model.folding import folded, text_hashes
from ..model.loading import open_base
from ..model.names import location_of
from ..model.tokens import truncated
from ..progress import Progress, silent
from ..toxicity.disguises import Lexicon
from ..toxicity.kinds import KINDS
from .calibration import Calibration, best_threshold, everyday_weights, score_bands
from .examples import MIN_OF_EACH_LABEL, Examples
from .int8 import can_use_int8
from .loop import CHECKPOINT_FILE, Loop, in_order
from .network import Network
from .settings import TrainingSettings
from .variation import in_own_scripts, varied

_VALIDATE_AT = (0.05, 0.3, 0.65)  # shares of the run; the first shows early whether it learns
_ROWS_FOR_A_GLANCE = 300  # validation on the way uses these; the last one uses every held-out row
_TYPICAL_ROWS = 300
_QUANTISING_ROWS = 64
_TRANSLITERATED = 0.7  # the rest keep their Latin letters, as some messages do when they are read
_LEAST_RANGE = 1e-3  # of logits; calibration would stretch what is only rounding into scores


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
    limit = base.tokenizer.allowed(settings.max_tokens)
    card = start.card if start else _new_card(examples, settings, base_folder)
    torch.manual_seed(settings.seed)
    network = Network(base.backbone, card)
    if start:
        network.go_on_from(start)
    network.to(place)
    lexicon = Lexicon(base.tokenizer.vocabulary, f"{card.base_revision} {card.base_digest}")

    def encoded(rows: pd.DataFrame, transliterated: float) -> pd.DataFrame:
        texts = rows["text"]
        if card.folds_typing:
            texts = in_own_scripts(texts, transliterated, lexicon, settings.seed).map(folded)
        return rows.assign(ids=pd.Series(base.tokenizer.encode(list(texts)), rows.index))

    shown = encoded(varied(in_order(examples.training, settings), settings.seed), _TRANSLITERATED)
    shown["ids"] = shown["ids"].map(lambda ids: truncated(ids, limit))
    held_out = encoded(examples.held_out, 1)

    def validate(rows: pd.DataFrame) -> tuple[Head, Floats]:
        head = network.settled_head(list(shown["ids"].tail(_TYPICAL_ROWS)))
        logits = network.worst_logits(head, list(rows["ids"]), limit)
        if np.ptp(logits) < _LEAST_RANGE:
            raise BabelscopeError(
                "Training collapsed: the model gives every message the same score. "
                "Start again with a lower learning rate."
            )
        return head, logits

    if settings.int8 and not settings.bfloat16 and place.type == "cpu" and can_use_int8():
        network.quantise(list(shown["ids"].head(_QUANTISING_ROWS)))
    loop = Loop(network, shown, card.kinds, settings, output)
    _learn(loop, validate, held_out, progress, report)
    if not start:  # or the earlier detector's words would shrink a second time
        network.shrink_words()

    progress("Calibrating on held-out rows", 0, 0)
    head, logits = validate(held_out)
    labels, rated = held_out["label"].to_numpy(), ~held_out["everyday"].to_numpy()
    calibration = Calibration.fit(logits[rated], labels[rated])
    scores = calibration.scores(logits)
    head.out_proj.weight[0] *= calibration.slope  # so that an exported checkpoint is calibrated too
    head.out_proj.bias[0] = head.out_proj.bias[0] * calibration.slope + calibration.offset
    chosen = _for_the_threshold(held_out)
    threshold = best_threshold(scores[chosen], labels[chosen], everyday_weights(held_out)[chosen])
    card = replace(
        card,
        layers=network.layers,
        max_tokens=limit,
        threshold=threshold,
        training={
            "after": start.card.training if start else None,
            # As after teaching, so that evaluation can leave these rows out.
            "learned": sorted(text_hashes(examples.training["text"])) if start else [],
            "settings": asdict(replace(settings, model=card.base)),
            "steps": loop.total,
            "calibration": asdict(calibration),
            "held_out_auc": round(float(roc_auc_score(labels[rated], logits[rated])), 4),
            "held_out": {
                "bands": score_bands(scores[rated], labels[rated]),
                "languages": _measured_languages(held_out[rated]),
            },
            "sources": _sources(examples.training, held_out.assign(score=scores), threshold),
        },
    )
    Adapter(card, network.learned(head)).write(output)
    (output / CHECKPOINT_FILE).unlink()
    return card


def check_output(output: Path) -> None:
    if is_adapter(output) or (output / hub.CONFIG).exists():
        raise BabelscopeError(f"{output} already holds a model. Choose another folder.")


def _claim(output: Path) -> None:
    check_output(output)
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BabelscopeError(
            f"Cannot make the folder {output} ({first_line(error)}). Choose another."
        ) from error


def _new_card(examples: Examples, settings: TrainingSettings, base_folder: Path) -> Card:
    """What is known before the run. It scores the kinds that enough rows have, and lack."""
    base = location_of(settings.model)
    own_folder = Path(base).is_absolute()
    ratings = examples.training[list(KINDS)]
    rarer = np.minimum((ratings >= 0.5).sum(), (ratings < 0.5).sum())
    return Card(
        base=base,
        base_digest=hub.digest(hub.weight_files(base_folder)) if own_folder else None,
        base_revision=None if own_folder else base_folder.name,
        rank=settings.rank,
        layers=settings.layers,
        word_rank=settings.word_rank,
        max_tokens=settings.max_tokens,
        threshold=0.5,
        kinds=[kind for kind in KINDS if rarer[kind] >= MIN_OF_EACH_LABEL],
        folds_typing=True,
        training={},
    )


def _learn(
    loop: Loop,
    validate: Callable[[pd.DataFrame], tuple[Head, Floats]],
    held_out: pd.DataFrame,
    progress: Progress,
    report: Callable[[str], None],
) -> None:
    if loop.done:
        report(f"Resuming after step {loop.done:,} of {loop.total:,}.")
    shuffled = held_out[~held_out["everyday"]].sample(frac=1, random_state=0)
    glance = shuffled.groupby("label").head(_ROWS_FOR_A_GLANCE // 2)
    stops = {round(loop.total * share) for share in _VALIDATE_AT}
    losses = []
    for loss in loop.steps():
        losses.append(loss)
        progress("Training", loop.done, loop.total)
        if loop.done in stops:
            auc = roc_auc_score(glance["label"], validate(glance)[1])
            report(
                f"Step {loop.done:,} of {loop.total:,}: training loss {np.mean(losses):.3f}, "
                f"AUC {auc:.3f} on {len(glance):,} held-out rows."
            )
            losses.clear()


def _for_the_threshold(held_out: pd.DataFrame) -> Booleans:
    """Sources that were left out whole, if there are any, are most like a user's own messages."""
    unseen = held_out["left_out"].to_numpy()
    if held_out["label"][unseen].nunique() < 2:
        return np.ones_like(unseen)
    return np.asarray(unseen | held_out["everyday"])


def _sources(training: pd.DataFrame, held_out: pd.DataFrame, threshold: float) -> dict[str, Any]:
    """For each source, the rows that were learned, and how its held-out ones fare."""
    record = {}
    for source, rows in held_out.groupby("source", sort=False):
        learned = training["label"][training["source"] == source]
        figures = {"rude": learned.sum(), "harmless": (learned == 0).sum(), "held_out": len(rows)}
        flagged = (rows["score"] >= threshold).groupby(rows["label"]).mean()
        rates = flagged.rename({1: "recall", 0: "false_alarms"}).to_dict()
        if len(rates) == 2:
            rates["auc"] = roc_auc_score(rows["label"], rows["score"])
        record[str(source)] = {name: int(count) for name, count in figures.items()} | {
            name: round(float(rate), 4) for name, rate in rates.items()
        }
    return record


def _measured_languages(held_out: pd.DataFrame) -> dict[Any, int]:
    """Rows by language. One whose rows all have the same label tells nothing of a score's worth."""
    both_labels = held_out.groupby("language")["label"].transform("nunique") == 2
    return held_out["language"][both_labels].value_counts().to_dict()
