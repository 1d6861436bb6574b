"""Remove the language, and meaning remains."""

import numpy as np
import pandas as pd

from ..maps.neighbours import NEIGHBOURS
from ..progress import Progress
from . import map_charts as charts
from . import maps, sample
from .finding import Finding, Step, Tables, Trial
from .subject import Subject
from .wording import MOST, change


def measure(subject: Subject, progress: Progress) -> Tables:
    vectors = sample.by_layer(subject.encoder(progress), sample.texts(), progress)
    neighbours = maps.neighbours_at_clearest_layer(vectors)
    layer = int(neighbours["layer"][0])
    return {"neighbours": neighbours} | {
        which: maps.positions(subject, layer, which, progress)
        for which in (maps.AS_IS, maps.REMOVED)
    }


def tell(subject: Subject, tables: Tables) -> Finding:
    before, after = tables["neighbours"].to_dict("records")
    if after["same_language"] >= MOST:
        headline = "Subtracting averages does not remove the language"
    elif before["translations"] >= MOST and after["translations"] >= MOST:
        headline = "Meaning comes first, with the language or without"
    elif after["translations"] >= MOST:
        headline = "Remove the language, and meaning remains"
    elif after["translations"] >= 3 * after["translations_by_chance"]:
        headline = "Remove the language, and some meaning remains"
    else:
        headline = "Remove the language, and hardly any meaning remains"
    return Finding(
        headline,
        "Slide the languages onto each other, by subtracting each one's average vector. **The "
        "share of neighbours that are translations "
        f"{change(before['translations'], after['translations'])}** (chance: "
        f"{after['translations_by_chance']:.0%}). The share in the same language "
        f"{change(before['same_language'], after['same_language'])} (chance: "
        f"{after['same_language_by_chance']:.0%}).",
        following(tables, typical_anchor(tables)).figure,
        tables["neighbours"],
        f"{sample.DESCRIPTION}, at layer {maps.layer_of(tables)}, picked as the one that shows "
        "both sides best. The averages come from these sentences, without their pairing.",
        sample.CREDITS,
        maps.link(tables) | {"remove_language": "true"},
    )


def typical_anchor(tables: Tables) -> int:
    return sample.typical(_translations_beside(tables, maps.REMOVED))


def following(tables: Tables, anchor: int) -> Trial:
    """One of the English sentences and its translations, on both maps."""
    both = maps.AS_IS, maps.REMOVED
    before, after = (maps.points(tables, which) for which in both)
    earlier, now = (_translations_beside(tables, which)[anchor] for which in both)
    return Trial(
        charts.before_and_after(before, after, anchor),
        f"Translations among its {NEIGHBOURS} nearest dots: {earlier} before, **{now} now**.",
    )


def _translations_beside(tables: Tables, which: str) -> "pd.Series[int]":
    """For each English sentence, how many of its nearest points on the map they are."""
    coordinates, ids = tables[which].to_numpy(), sample.sentences()["translation_id"].to_numpy()
    count = sample.PLAN.samples
    apart = np.linalg.norm(coordinates[:count, None] - coordinates, axis=-1)
    np.fill_diagonal(apart, np.inf)
    nearest = apart.argsort(axis=1, stable=True)[:, :NEIGHBOURS]
    return pd.Series((ids[nearest] == ids[:count, None]).sum(axis=1))


STEP = Step(
    "meaning",
    "Meaning",
    "What remains without the language?",
    "map",
    ("vector", "neighbours"),
    sample.texts,
    measure,
    tell,
)
