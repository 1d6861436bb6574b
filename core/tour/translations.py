"""Translations land close together."""

import numpy as np
import pandas as pd

from ..geometry import centred, unit
from ..maps.neighbours import NEIGHBOURS, agreement_in_vectors
from ..progress import Progress
from . import meaning, sample
from . import score_charts as charts
from .finding import Finding, Step, Tables, Trial
from .subject import Subject
from .wording import MOST

_SHOWN = 7  # enough to get past a sentence's five translations


def measure(subject: Subject, progress: Progress) -> Tables:
    vectors = sample.by_layer(subject.encoder(progress), sample.texts(), progress)
    layer = meaning.best_layer(meaning.retrieval_by_layer(vectors))
    points, ids = unit(centred(vectors[layer])), sample.sentences()["translation_id"].to_numpy()
    shared = agreement_in_vectors(points.astype(np.float32), ids)
    nearest = []
    for anchor in range(sample.PLAN.samples):
        cosines = pd.Series(points @ points[anchor], name="cosine").rename_axis("row")
        typical = cosines[ids != ids[anchor]].median()
        rows = cosines.drop(anchor).nlargest(_SHOWN).reset_index()
        paired = ids[rows["row"]] == ids[anchor]
        nearest.append(rows.assign(anchor=anchor, typical=typical, is_translation=paired))
    summary = {"layer": layer, "translations": shared.in_vectors, "shuffled": shared.chance}
    return {"summary": pd.DataFrame([summary]), "nearest": pd.concat(nearest, ignore_index=True)}


def tell(subject: Subject, tables: Tables) -> Finding:
    [summary] = tables["summary"].to_dict("records")
    share, shuffled = summary["translations"], summary["shuffled"]
    anchor = typical_anchor(tables)
    if share >= MOST:
        headline = "Translations land close together"
    elif share >= 3 * shuffled:
        headline = "Translations land close together only now and then"
    else:
        headline = "Translations do not land close together"
    return Finding(
        headline,
        f"Inside {subject.phrase}, each sentence becomes a list of numbers, called a vector. "
        f"Think of it as a place. Among {len(sample.texts())} sentences, **{share:.0%} of each "
        f"one's {NEIGHBOURS} nearest neighbours are its own translations**; by chance, "
        f"{shuffled:.0%} would be.",
        around(tables, anchor).figure,
        _nearest(tables, anchor)[["language", "text", "is_translation", "cosine"]],
        f"{sample.DESCRIPTION}, at layer {summary['layer']}. Closeness is the cosine, once the "
        "average of all the sentences is subtracted.",
        sample.CREDITS,
        {"layer": str(summary["layer"])},
    )


def typical_anchor(tables: Tables) -> int:
    nearest = tables["nearest"].groupby("anchor").head(NEIGHBOURS)
    return sample.typical(nearest.groupby("anchor")["is_translation"].sum())


def around(tables: Tables, anchor: int) -> Trial:
    """The sentences nearest to one of the English ones."""
    rows = _nearest(tables, anchor)
    found = int(rows["is_translation"].head(NEIGHBOURS).sum())
    count = "All" if found == NEIGHBOURS else f"{found or 'None'} of"
    return Trial(
        charts.nearest_sentences(sample.english()[anchor], rows, rows["typical"].iloc[0]),
        f"**{count} its {NEIGHBOURS} translations** {'is' if found == 1 else 'are'} among the "
        f"{NEIGHBOURS} nearest.",
    )


def _nearest(tables: Tables, anchor: int) -> pd.DataFrame:
    nearest = tables["nearest"]
    rows = nearest[nearest["anchor"] == anchor].join(sample.sentences(), on="row")
    return rows.reset_index(drop=True)


STEP = Step(
    "translations",
    "Translations",
    "Do translations land close together?",
    "compare",
    ("cosine", "layer"),
    sample.texts,
    measure,
    tell,
)
