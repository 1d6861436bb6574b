"""A retrieval run's answer in a plain sentence or two, as Markdown."""

import re

import pandas as pd

from ..model.names import NAMED_MODELS, model_titles
from ..wording import per_hundred
from .compute import peaks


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


def _phrase(model: str, titles: dict[str, str]) -> str:
    """A name that the user typed is set as code, in which Markdown does nothing."""
    if model in NAMED_MODELS:
        return NAMED_MODELS[model].phrase
    return "`" + re.sub(r"[`\s]", " ", titles[model]) + "`"
