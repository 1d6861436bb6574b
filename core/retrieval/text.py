"""A retrieval run's answer in a plain sentence or two, as Markdown."""

import pandas as pd

from ..model.names import model_phrases
from ..model.views import NATIVE
from ..wording import counted, per_hundred
from .compute import RetrievalRun, average_pairs, peaks


def retrieval_headline(rows: pd.DataFrame) -> str:
    """Each model's best layer among these rows, and its native output if that is one of them."""
    names, means = model_phrases(rows["model"].unique()), average_pairs(rows, "pooling", "layer")
    native = means[means["pooling"] == NATIVE].set_index("model")["accuracy"]
    sentences: list[str] = []
    for peak in peaks(rows):
        name, found = names[peak.model], per_hundred(peak.accuracy)
        if sentences:
            sentences.append(f"In {name}, {peak.view.title} leads with {found}.")
        else:
            sentences.append(
                f"In {name}, **{peak.view.title} finds the right translation {found} times in "
                f"100**; guessing would find {per_hundred(peak.chance)}."
            )
        if peak.model in native:
            sentences.append(f"Its native output finds {per_hundred(native[peak.model])}.")
    return " ".join(sentences)


def what_is_missing(run: RetrievalRun) -> str:
    """For the end of the answer. It is empty if the run holds all that was asked for."""
    sentences = []
    if not run.complete:
        sentences.append(f"**Only {len(run.pairs)} of the run's {run.steps} rankings so far.**")
    if run.skipped:
        sentences.append(f"{counted(len(run.skipped), 'language pair')} could not be had.")
    return " ".join(sentences)
