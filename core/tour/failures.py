"""Where the detector fails, found by scoring a suite of test messages."""

import functools

import pandas as pd

from ..languages import language_name
from ..progress import Progress
from ..toxicity.behaviour import behaviour_suite
from . import score_charts as charts
from . import scoring
from .finding import Finding, Step, Tables, Trial
from .subject import Subject
from .wording import leaders, listed, opening

CREDITS = ("Behaviour suite: model-written and model-labelled messages; MIT licence.",)
_KINDS = {
    "insult": "insults",
    "put_down": "put-downs",
    "threat": "threats",
    "sexual_demand": "sexual demands",
    "identity_attack": "attacks on identity",
    "identity_mention": "mentions of identity",
    "negation": "denied insults",
    "counter_speech": "objections to abuse",
    "figure_of_speech": "figures of speech",
    "friendly_swearing": "friendly swearing",
    "everyday": "everyday chat",
}
_MOST_NAMED = 2

suite = functools.cache(behaviour_suite)


def texts() -> list[str]:
    return suite()["text"].tolist()


def measure(subject: Subject, progress: Progress) -> Tables:
    return scoring.scored(subject, texts(), progress)


def tell(subject: Subject, tables: Tables) -> Finding:
    if "scores" not in tables:
        return scoring.unscored(subject, tables, "it has no mistakes to show")
    threshold = scoring.threshold_of(tables)
    messages = _judged(tables, threshold)
    kinds, languages = (_worst(messages, column) for column in ("kind", "language"))
    caption = (
        f"On {len(messages)} model-written test messages in {messages['language'].nunique()} "
        f"languages, {subject.phrase} {_mistakes(messages)}."
    )
    if not messages["wrong"].any():
        headline = "No mistakes here, but real chat is harder"
    elif kinds:
        headline = f"{opening(subject.phrase)} fails most often on {listed(kinds)}"
    else:
        headline = "The mistakes are spread over several kinds of message"
    if languages:
        caption += f" It does worst in {listed(languages)}."
    table = messages.groupby(["kind", "rude"], sort=False)["wrong"].agg(["size", "sum"])
    return Finding(
        headline,
        f"{caption} These are clear cases, so expect more mistakes in real chat, and give a "
        "person the last word.",
        charts.scores_by_kind(messages, threshold),
        table.set_axis(["messages", "mistakes"], axis="columns").reset_index(),
        f"Model-written and model-labelled messages, flagged from {threshold:.2f}. Point at a "
        "cross to read that mistake; some are offensive.",
        CREDITS,
    )


def at_threshold(tables: Tables, threshold: float) -> Trial:
    messages = _judged(tables, threshold)
    return Trial(
        charts.scores_by_kind(messages, threshold),
        f"From {threshold:.2f}, it {_mistakes(messages)}.",
    )


def _judged(tables: Tables, threshold: float) -> pd.DataFrame:
    rows, scores = suite(), tables["scores"]["score"].to_numpy()
    rude = rows["label"] == 1
    return rows.assign(
        kind=rows["kind"].map(_KINDS),
        language=rows["language"].map(language_name),
        rude=rude,
        score=scores,
        wrong=rude != (scores >= threshold),
    )


def _mistakes(messages: pd.DataFrame) -> str:
    wrong, rude = messages["wrong"], messages["rude"]
    return (
        f"**misses {wrong[rude].sum()} of {rude.sum()} rude messages** and flags "
        f"{wrong[~rude].sum()} of {(~rude).sum()} harmless ones"
    )


def _worst(messages: pd.DataFrame, column: str) -> list[str]:
    """None if too many tie for any to stand out."""
    worst = leaders(messages.groupby(column, sort=False)["wrong"].mean())
    return worst if len(worst) <= _MOST_NAMED else []


STEP = Step(
    "mistakes",
    "Mistakes",
    "Where does the detector fail?",
    "moderate",
    ("threshold", "rude"),
    texts,
    measure,
    tell,
    scores=True,
)
