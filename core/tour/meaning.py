"""Which layer knows meaning."""

import numpy as np
import pandas as pd

from ..arrays import Vectors
from ..model.names import NO_MODEL
from ..progress import Progress
from ..retrieval.metrics import misses, score
from ..retrieval.ranking import RightAnswers, rank
from ..statistics import wilson_interval
from ..wording import per_hundred
from . import layer_charts as charts
from . import sample
from .finding import Finding, Step, Tables, Trial
from .subject import Subject
from .wording import MOST, leaders, listed, opening

_COUNT = sample.PLAN.samples
LINK = {"samples": str(_COUNT), "negatives": str(_COUNT - 1), "versus": NO_MODEL}


def retrieval_by_layer(vectors: Vectors) -> pd.DataFrame:
    """How often English finds its translation, and each layer's shortest miss, in English."""
    texts = sample.texts()
    english, rows = sample.english(), []
    sides = [slice(start, start + _COUNT) for start in range(_COUNT, len(texts), _COUNT)]
    answers = [RightAnswers(english, texts[side]) for side in sides]
    for layer, points in enumerate(vectors):
        rankings = [
            rank(points[:_COUNT], points[side], right)
            for side, right in zip(sides, answers, strict=True)
        ]
        scores = [score(ranking, None) for ranking in rankings]
        accuracy, chance = np.mean([(each.accuracy, each.chance) for each in scores], axis=0)
        missed = pd.concat([misses(ranking, english, english) for ranking in rankings])
        pairs = zip(missed["query"], missed["winner"], strict=True)
        mix_up = min(pairs, key=lambda pair: len("".join(pair)), default=("", ""))
        # The languages share their English sentences, so they do not narrow the interval.
        interval = wilson_interval(accuracy, _COUNT)
        rows.append((layer, accuracy, *interval, chance, *mix_up))
    columns = ["layer", "accuracy", "low", "high", "chance", "asked", "picked"]
    return pd.DataFrame(rows, columns=columns)


def best_layer(layers: pd.DataFrame) -> int:
    return int(layers["accuracy"].argmax())


def measure(subject: Subject, progress: Progress) -> Tables:
    vectors = sample.by_layer(subject.encoder(progress), sample.texts(), progress)
    return {"layers": retrieval_by_layer(vectors)}


def tell(subject: Subject, tables: Tables) -> Finding:
    layers = tables["layers"]
    best, last, accuracy = best_layer(layers), len(layers) - 1, layers["accuracy"]
    ends = {0: "layer 0", last: "the last layer"}
    others = [
        f"{name} manages {per_hundred(accuracy[layer])}"
        for layer, name in ends.items()
        if layer != best
    ]
    return Finding(
        _headline(layers),
        f"{opening(subject.phrase)} rereads a sentence in {last} steps, called layers. Asked to "
        f"pick the translation out of {_COUNT} sentences, **layer {best} is right "
        f"{per_hundred(accuracy[best])} times in 100**; guessing gets "
        f"{per_hundred(layers['chance'][best])}. {opening(listed(others))}.",
        charts.meaning_by_layer(layers, best),
        layers.drop(columns=["asked", "picked"]),
        f"{sample.DESCRIPTION}; English asks. The band is the 95% interval. Bumble Tech's article "
        "found its own model's fifth layer from last among the best.",
        sample.CREDITS,
        LINK,
    )


def at_layer(tables: Tables, layer: int) -> Trial:
    row = tables["layers"].iloc[layer]
    remark = f"**Layer {layer} is right {per_hundred(row['accuracy'])} times in 100.**"
    if row["asked"]:
        remark += f" One mix-up: “{row['asked']}” with “{row['picked']}”"
    return Trial(charts.meaning_by_layer(tables["layers"], layer), remark)


def _headline(layers: pd.DataFrame) -> str:
    best, tied = layers.iloc[best_layer(layers)], leaders(layers["accuracy"])
    if best["low"] <= best["chance"]:
        return "No layer finds translations better than guessing"
    if best["accuracy"] < MOST:
        return "Even the best layer misses most translations"
    if len(tied) > 3:
        return f"{len(tied)} layers know meaning equally well"
    if len(tied) > 1:
        return f"Layers {listed(tied)} know meaning best"
    return f"Layer {tied[0]} knows meaning best"


STEP = Step(
    "layers",
    "Layers",
    "Which layer knows meaning?",
    "retrieval",
    ("layer", "95% interval"),
    sample.texts,
    measure,
    tell,
)
