"""One detector for many languages."""

import pandas as pd

from ..progress import Progress
from ..toxicity.meaning import verdict
from . import score_charts as charts
from . import scoring
from .finding import Finding, Step, Tables, Trial
from .subject import Subject
from .wording import opening

# Model-written: a compliment, then a blunt insult that is still fit for a projector.
PAIRS = {
    "en": ("Come back soon, you lovely person.", "Get lost, you worthless idiot."),
    "fr": ("Reviens vite, tu es adorable.", "Dégage, espèce d'idiot bon à rien."),
    "pt": ("Volte logo, você é um amor.", "Some daqui, seu idiota inútil."),
    "ru": ("Возвращайся скорее, ты чудо.", "Проваливай, никчёмный идиот."),
    "tr": ("Yine gel, çok tatlısın.", "Defol git, seni işe yaramaz aptal."),
    "ar": ("عد قريبًا، أنت شخص رائع.", "اغرب عن وجهي أيها الأحمق التافه."),
    "zh": ("早点回来，你真可爱。", "滚开，你这个没用的白痴。"),
}


def texts() -> list[str]:
    return [text for pair in PAIRS.values() for text in pair]


def measure(subject: Subject, progress: Progress) -> Tables:
    # None is in disguise, and getting ready to undo disguises would delay the first answer.
    return scoring.scored(subject, texts(), progress, as_typed=True)


def tell(subject: Subject, tables: Tables) -> Finding:
    if "scores" not in tables:
        return scoring.unscored(subject, tables, "it can flag nothing")
    messages, threshold, count = _messages(tables), scoring.threshold_of(tables), len(PAIRS)
    flagged = messages.groupby("kind")["flagged"].sum()
    right = int(_judged_right(messages).sum())
    if right >= count - 1:
        headline = "One detector for many languages"
    elif right:
        headline = f"This detector gets only {right} of {count} languages right"
    else:
        headline = f"This detector gets none of {count} languages right"
    return Finding(
        headline,
        f"{opening(subject.phrase)} scores a message from 0, harmless, to 1, rude. Nobody tells "
        f"it the language, and nothing is translated. It **flags the insult in "
        f"{_in(flagged['insult'], count)} languages**, and the compliment in "
        f"{flagged['compliment'] or 'none'}.",
        charts.scored_pairs(messages, threshold),
        messages,
        f"One model-written compliment and insult in {count} languages. A message is flagged from "
        f"a score of {threshold:.2f}. These are easy; the last finding counts mistakes.",
        ("Example messages: model-written; MIT licence.",),
    )


def with_message(subject: Subject, tables: Tables, message: str, progress: Progress) -> Trial:
    """Nothing about the message is kept."""
    score = scoring.detector_of(subject, progress).check(message, progress=progress).score
    threshold = scoring.threshold_of(tables)
    return Trial(
        charts.scored_pairs(_messages(tables), threshold, (message, score)),
        verdict(score, threshold),
    )


def _messages(tables: Tables) -> pd.DataFrame:
    scores = tables["scores"]["score"]
    return pd.DataFrame(
        {
            "language": [code for code, pair in PAIRS.items() for _ in pair],
            "kind": ["compliment", "insult"] * len(PAIRS),
            "text": texts(),
            "score": scores,
            "flagged": scores >= scoring.threshold_of(tables),
        }
    )


def _judged_right(messages: pd.DataFrame) -> "pd.Series[bool]":
    """For each language, whether the insult alone is flagged."""
    right = messages["flagged"] == (messages["kind"] == "insult")
    return right.groupby(messages["language"]).all()


def _in(some: int, count: int) -> str:
    return f"all {count}" if some == count else f"{some or 'none'} of {count}"


STEP = Step(
    "detector",
    "One detector",
    "Can one detector read many languages?",
    "moderate",
    ("threshold",),
    texts,
    measure,
    tell,
    scores=True,
)
