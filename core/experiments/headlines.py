"""Each result's answer in a plain sentence or two, as Markdown. None quotes a user's sentence."""

import re
from collections.abc import Iterable
from pathlib import PurePath

import numpy as np
import pandas as pd

from ..model.names import NAMED_MODELS, title_of
from ..model.views import View
from .compare import Comparison
from .retrieval_run import peaks


def cosine_text(cosine: float) -> str:
    """With as many digits as it takes to tell it from 1."""
    gap = 1 - cosine
    digits = 2 if gap < 1e-11 else int(np.clip(np.ceil(-np.log10(gap)) + 1, 2, 8))
    return f"{cosine:.{digits}f}"


def compare_headline(comparison: Comparison, view: View, anchor: int) -> str:
    index = comparison.views.index(view)
    cosines = comparison.cosines()[:, anchor]
    others = [row for row in range(len(comparison.texts)) if row != anchor]
    closest = max(others, key=lambda row: cosines[index, row])
    if view == View("bos", 0):
        return "At layer 0 the first token has read nothing yet, so **every sentence is the same**."
    answer = (
        f"At {view.title}, **sentence {closest + 1} is closest to sentence {anchor + 1}**, "
        f"with a cosine of {cosine_text(cosines[index, closest])}."
    )
    if baseline := comparison.baseline():
        standing = baseline.standing(cosines)[index, closest]
        answer += (
            f" Unrelated sentences typically score {cosine_text(baseline.band()[1, index])}; "
            f"this pair beats **{np.floor(standing * 100):.0f}%** of them."
        )
    furthest = min(others, key=lambda row: cosines[index, row])
    if furthest != closest:
        answer += (
            f" Sentence {furthest + 1} is furthest, at {cosine_text(cosines[index, furthest])}"
        )
        if comparison.reference:
            centred = comparison.cosines(centred=True)[index, anchor]
            answer += f"; centred, the two score {centred[closest]:.2f} and {centred[furthest]:.2f}"
        answer += "."
    return answer


def retrieval_headline(rows: pd.DataFrame) -> str:
    first, *others = peaks(rows)
    titles = model_titles(rows["model"])
    answer = (
        f"In {_phrase(first.model, titles)}, **{first.view.title} finds the right translation "
        f"{per_hundred(first.accuracy)} times in 100**; "
        f"guessing would find {per_hundred(first.chance)}."
    )
    for peak in others:
        answer += (
            f" In {_phrase(peak.model, titles)}, {peak.view.title} leads "
            f"with {per_hundred(peak.accuracy)}."
        )
    return answer


def model_titles(models: Iterable[str]) -> dict[str, str]:
    """Plain text. A folder or a hub id keeps only as much of its end as tells it from the rest."""
    paths = {model: PurePath(title_of(model)).parts for model in models}
    for length in range(1, max(map(len, paths.values())) + 1):
        titles = {model: str(PurePath(*parts[-length:])) for model, parts in paths.items()}
        if len(set(titles.values())) == len(titles):
            return titles
    return {model: model for model in paths}


def _phrase(model: str, titles: dict[str, str]) -> str:
    """A name that the user typed is set as code, in which Markdown does nothing."""
    if model in NAMED_MODELS:
        return NAMED_MODELS[model].phrase
    return "`" + re.sub(r"[`\s]", " ", titles[model]) + "`"


def per_hundred(rate: float) -> str:
    """Never rounded to "never" or "always" unless it is."""
    rounded = round(100 * rate)
    return f"{min(100 * rate, 99.9):.3g}" if rounded in (0, 100) and 0 < rate < 1 else str(rounded)
