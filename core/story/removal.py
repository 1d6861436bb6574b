"""Remove the language, and meaning remains."""

import plotly.graph_objects as go

from ..arrays import Floats
from ..charts import story_maps as charts
from ..progress import Progress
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
    elif after["translations"] >= MOST:
        headline = "Remove the language, and meaning remains"
    elif after["translations"] >= 3 * after["translations_by_chance"]:
        headline = "Remove the language, and some meaning remains"
    else:
        headline = "Remove the language, and hardly any meaning remains"
    return Finding(
        headline,
        "Subtract each language's average vector from its sentences. The share of neighbours in "
        f"the same language {change(before['same_language'], after['same_language'])} (chance: "
        f"{after['same_language_by_chance']:.0%}). **The share that are translations "
        f"{change(before['translations'], after['translations'])}** (chance: "
        f"{after['translations_by_chance']:.0%}).",
        _figure(tables),
        tables["neighbours"],
        f"{sample.DESCRIPTION}, at layer {maps.layer_of(tables)}, picked as the one that shows "
        "both sides best. The averages come from these sentences, without their pairing.",
        sample.CREDITS,
        maps.link(tables) | {"remove_language": "true"},
    )


def with_sentence(subject: Subject, tables: Tables, text: str, progress: Progress) -> Trial:
    """Its language is taken to be that of its neighbours, so no other model is needed."""
    before = maps.dropped_on(maps.AS_IS, subject, tables, text, progress)
    language = before.neighbours["language"].value_counts().index[0]
    after = maps.dropped_on(maps.REMOVED, subject, tables, text, progress, language)
    english = sample.texts()[after.neighbours.index[0] % sample.PLAN.samples]
    return Trial(
        _figure(tables, (text, before.position, after.position)),
        " ".join([f"The nearest sentence means **“{english}”**", *after.notes]),
    )


def _figure(tables: Tables, typed: tuple[str, Floats, Floats] | None = None) -> go.Figure:
    before, after = (maps.points(tables, which) for which in (maps.AS_IS, maps.REMOVED))
    return charts.before_and_after(before, after, typed)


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
