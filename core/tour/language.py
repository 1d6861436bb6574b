"""The same vectors know the language."""

import numpy as np
import pandas as pd

from ..language.probe import fit_probe
from ..languages import language_name
from ..maps.neighbours import NEIGHBOURS
from ..progress import Progress
from ..wording import per_hundred
from . import map_charts as charts
from . import maps, meaning, sample
from .finding import Finding, Step, Tables, Trial
from .subject import Subject
from .wording import MOST, listed

_HELD_OUT_EVERY = 3


def measure(subject: Subject, progress: Progress) -> Tables:
    vectors = sample.by_layer(subject.encoder(progress), sample.texts(), progress)
    neighbours = maps.neighbours_at_clearest_layer(vectors)
    best = meaning.best_layer(meaning.retrieval_by_layer(vectors))
    labels, languages = pd.factorize(sample.sentences()["language"])
    # A sentence is held out in every language or in none.
    held_out = np.arange(len(labels)) % sample.PLAN.samples % _HELD_OUT_EVERY == 0
    probe = {
        "probe_layer": best,
        "probe_accuracy": fit_probe(vectors[best], labels, held_out).accuracies[-1],
        "probe_by_chance": 1 / len(languages),
        "held_out": held_out.sum(),
    }
    return {
        "neighbours": neighbours,
        "probe": pd.DataFrame([probe]),
        maps.AS_IS: maps.positions(subject, int(neighbours["layer"][0]), maps.AS_IS, progress),
    }


def tell(subject: Subject, tables: Tables) -> Finding:
    table = tables["neighbours"][["layer", "same_language", "same_language_by_chance"]].head(1)
    table = table.join(tables["probe"])
    [found] = table.to_dict("records")
    knows = max(found["same_language"], found["probe_accuracy"]) >= MOST
    return Finding(
        "The same vectors know the language" if knows else "The vectors barely know the language",
        f"Each dot is a sentence, as layer {found['layer']} sees it. **"
        f"{found['same_language']:.0%} of its neighbours are in its own language**; by chance, "
        f"{found['same_language_by_chance']:.0%} would be. At layer {found['probe_layer']}, the "
        f"best at meaning, a probe names the language {per_hundred(found['probe_accuracy'])} "
        f"times in 100; guessing gets {per_hundred(found['probe_by_chance'])}.",
        charts.islands(maps.points(tables, maps.AS_IS)),
        table,
        f"{sample.DESCRIPTION}, flattened by t-SNE. Neighbours are the {NEIGHBOURS} nearest in "
        f"the full vectors. The probe is scored on {found['held_out']} unseen sentences.",
        sample.CREDITS,
        maps.link(tables),
    )


def with_sentence(subject: Subject, tables: Tables, text: str, progress: Progress) -> Trial:
    dropped = maps.dropped(subject, tables, text, progress)
    counts = dropped.neighbours["language"].head(NEIGHBOURS).value_counts()
    shares = listed(f"{count} in {language_name(str(code))}" for code, count in counts.items())
    remark = (
        f"Its {counts.sum()} nearest neighbours: **{shares}**. "
        f"Only {len(sample.PLAN.languages)} languages are on the map."
    )
    return Trial(
        charts.islands(maps.points(tables, maps.AS_IS), (text, dropped.position)),
        " ".join([remark, *dropped.notes]),
    )


STEP = Step(
    "language",
    "Language",
    "Do the same vectors know the language?",
    "map",
    ("neighbours", "probe", "t-SNE"),
    sample.texts,
    measure,
    tell,
)
