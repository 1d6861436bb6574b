"""The worked examples, and a comparison's answer as Markdown, which quotes no user's sentence."""

import numpy as np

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
