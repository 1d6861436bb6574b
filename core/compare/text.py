"""The worked examples, and a comparison's answer as Markdown, which quotes no user's sentence."""

from collections.abc import Sequence

import numpy as np

from ..model.names import model_phrases
from ..model.views import View
from .compute import Comparison

# Model-written. The first of each set is compared with the rest.
EXAMPLES = {
    "Translations": (
        "I missed the last train, so I had to walk home.",
        "J'ai raté le dernier train, alors j'ai dû rentrer à pied.",
        "終電を逃したので、家まで歩くしかなかった。",
        "My grandmother grows tomatoes on her balcony.",
    ),
    "False friends": (
        "She was embarrassed at the party.",
        "Le dio vergüenza en la fiesta.",
        "Estaba embarazada en la fiesta.",
        "El autobús sale a las ocho.",
    ),
    "Negation": (
        "I really enjoyed the concert last night.",
        "I really didn't enjoy the concert last night.",
        "Das Konzert gestern Abend hat mir sehr gefallen.",
        "Das Konzert gestern Abend hat mir gar nicht gefallen.",
    ),
    "Same language, other meaning": (
        "Can you water my plants while I'm away?",
        "هل يمكنك أن تسقي نباتاتي أثناء غيابي؟",
        "Сможешь поливать мои цветы, пока меня не будет?",
        "Can you lend me your charger for an hour?",
    ),
}


def cosine_text(cosine: float) -> str:
    """With as many digits as it takes to tell it from 1."""
    gap = 1 - cosine
    digits = 2 if gap < 1e-11 else int(np.clip(np.ceil(-np.log10(gap)) + 1, 2, 8))
    return f"{cosine:.{digits}f}"


def compare_headline(comparisons: Sequence[Comparison], view: View, anchor: int) -> str:
    """The first model's answer in full, and in brief that of any model beside it."""
    if view == View("bos", 0):
        return "At layer 0 the first token has read nothing yet, so **every sentence is the same**."
    first, *others = comparisons
    names = model_phrases(each.model for each in comparisons)
    index, ranked = first.views.index(view), _ranked(first, view, anchor)
    closest, furthest, cosines = ranked[0], ranked[-1], first.raw.values[index, anchor]
    answer = (
        f"At {view.title} of {names[first.model]}, "
        f"**sentence {closest + 1} is closest to sentence {anchor + 1}**, "
        f"with a cosine of {cosine_text(cosines[closest])}."
    )
    if baseline := first.raw.baseline:
        pair = index, anchor, closest
        answer += (
            f" Unrelated sentences like these score {cosine_text(baseline.median[pair])}; "
            f"this pair beats **{_percent(baseline.standing[pair])}** of them."
        )
    if furthest != closest:
        answer += f" Sentence {furthest + 1} is furthest, at {cosine_text(cosines[furthest])}"
        if first.centred:
            centred = first.centred.values[index, anchor]
            answer += f"; centred, the two score {centred[closest]:.2f} and {centred[furthest]:.2f}"
        answer += "."
    return " ".join([answer, *(_beside(each, names[each.model], view, anchor) for each in others)])


def _beside(comparison: Comparison, name: str, view: View, anchor: int) -> str:
    if view not in comparison.views:
        return f"Beside it, {name} lacks {view.title}."
    closest = _ranked(comparison, view, anchor)[0]
    pair, baseline = (comparison.views.index(view), anchor, closest), comparison.raw.baseline
    standing = f", and beats {_percent(baseline.standing[pair])}" if baseline else ""
    cosine = cosine_text(comparison.raw.values[pair])
    return f"In {name}, sentence {closest + 1} is closest, at {cosine}{standing}."


def _ranked(comparison: Comparison, view: View, anchor: int) -> list[int]:
    """The other sentences, the closest first."""
    cosines = comparison.raw.values[comparison.views.index(view), anchor]
    return [int(row) for row in np.argsort(-cosines, kind="stable") if row != anchor]


def _percent(share: float) -> str:
    return f"{np.floor(share * 100):.0f}%"
