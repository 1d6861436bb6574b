"""What a reader needs to trust a report or repeat it: the model, its data and the settings.

It is all read from the model's small files, so that a rehearsed report loads no model.
"""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from ...maps.export import is_folder, public_name
from ...model import hub
from ...model.names import CARD_FILE, NAMED_MODELS, SCORING_MODEL, listed_models, location_of
from ...progress import silent
from ...training.recipe import SHIPPED_RECIPE, Recipe
from .. import SETTINGS, Subject
from ..subject import fields_in

_SHAPE = {
    "num_hidden_layers": "layers",
    "n_layers": "layers",
    "hidden_size": "dimensions",
    "dim": "dimensions",
    "vocab_size": "tokens in its vocabulary",
}


@dataclass(frozen=True)
class TrainingCredit:
    sets: list[str]
    origin: str
    link: str | None
    licence: str


def model_facts(subject: Subject) -> dict[str, str]:
    card = _read(subject.model, CARD_FILE)
    config = _read(card.get("base", subject.model), hub.CONFIG)
    shape = [f"{config[key]:,} {unit}" for key, unit in _SHAPE.items() if key in config]
    facts = {"Name": public_name(subject.model), "Source": _source(subject.model)}
    if card:
        facts["Base model"] = _source(card["base"])
        facts["Fine-tuning"] = (
            f"Low-rank updates (rank {card['rank']}) to the top {card['layers']} layers, "
            "and a head that gives the score"
        )
    return facts | {
        "Architecture": ", ".join([config.get("model_type", "unknown"), *shape]),
        "Fingerprint": f"{subject.content[:16]}, a digest of its files",
    }


def training_credits(subject: Subject) -> list[TrainingCredit]:
    """The shipped recipe's sets that it learnt from. A trainer's own files are never named."""
    if not (used := set(_sets(_read(subject.model, CARD_FILE).get("training", {})))):
        return []
    credits: dict[tuple[str, str], TrainingCredit] = {}
    for source in Recipe.read(SHIPPED_RECIPE).sources:
        if source.name in used:
            link = re.search(r"https://\S+", source.origin)
            origin = re.sub(r"https://|/(tree|blob)/\S+", "", source.origin)
            credit = TrainingCredit([], origin, link and link[0], source.licence)
            credits.setdefault((origin, source.licence), credit).sets.append(source.name)
            used.remove(source.name)
    own = TrainingCredit([f"{len(used)} more"], "supplied by its trainer", None, "not known")
    return [*credits.values(), *[own] * bool(used)]


def settings(subject: Subject) -> dict[str, str]:
    listed = dict(SETTINGS)
    if subject.toxic_label:
        listed["Label that means rude"] = subject.toxic_label
    with suppress(PackageNotFoundError):  # in a clone that was never installed
        listed["Babelscope"] = version("babelscope")
    return listed


def command(subject: Subject) -> str:
    """It writes the same report again."""
    words = ["babelscope", "report"]
    if subject.model != SCORING_MODEL:
        words += ["--model", "FOLDER" if is_folder(subject.model) else subject.model]
    if subject.toxic_label:
        words += ["--toxic-label", subject.toxic_label]
    return shlex.join(words)


def _source(model: str) -> str:
    if model == SCORING_MODEL:
        return "Ships with Babelscope"
    if model not in NAMED_MODELS and model in listed_models():
        return "Offered by the server that wrote this report"
    return "A local folder" if is_folder(model) else f"{location_of(model)}, on Hugging Face"


def _sets(training: dict[str, Any]) -> Iterator[str]:
    """Of every stage: each one's record holds that of the stage before it."""
    while training:
        yield from training.get("sources", ())
        training = training.get("after", {})


def _read(model: str, name: str) -> dict[str, Any]:
    return fields_in(hub.model_folder(model, silent) / name)
