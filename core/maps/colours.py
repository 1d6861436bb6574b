"""What a map's colours can stand for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Booleans, Floats
from ..corpora.families import OTHER, family_of
from ..errors import BabelscopeError
from ..language.scripts import SCRIPTS, letters_by_script
from ..model.names import SCORING_MODEL
from ..progress import Progress, silent
from ..toxicity.detector import Detector
from .plan import MapPlan
from .store import remembered

COLOURINGS = ("language", "family", "script", "corpus", "topic", "toxicity")
FLAGGED, NOT_FLAGGED = "Flagged", "Not flagged"
NO_TOPIC = "No topic"


@dataclass(frozen=True, eq=False)
class Colouring:
    by: str
    labels: "pd.Series[str]"
    """One for each sentence: a language's code, or else the name to show."""
    scores: Floats | None = None
    notes: tuple[str, ...] = ()

    @property
    def told(self) -> Booleans:
        """Which sentences have a label that says something about them."""
        return ~self.labels.isin([OTHER, NO_TOPIC, NOT_FLAGGED]).to_numpy()

    @property
    def noun(self) -> str:
        return "language family" if self.by == "family" else self.by


def by_language(sentences: pd.DataFrame) -> Colouring:
    return Colouring("language", sentences["language"])


def colour_by(
    by: str, sentences: pd.DataFrame, plan: MapPlan, progress: Progress = silent
) -> Colouring:
    match checked_colouring(by):
        case "family":
            return Colouring(by, sentences["language"].map(family_of))
        case "script":
            return Colouring(by, _scripts(sentences["text"].tolist()))
        case "corpus":
            titles = {corpus.name: corpus.title for corpus in plan.corpora}
            return Colouring(by, sentences["corpus"].map(titles))
        case "topic":
            topics = sentences["topic"].str.capitalize().replace("", NO_TOPIC)
            note = "Only the starter corpus comes with topics."
            return Colouring(by, topics, notes=(note,) if (topics == NO_TOPIC).any() else ())
        case "toxicity":
            return _by_toxicity(sentences["text"].tolist(), plan, progress)
    return by_language(sentences)


def checked_colouring(by: str) -> str:
    if by not in COLOURINGS:
        raise BabelscopeError(f"Cannot colour by '{by}'. Choose from: {', '.join(COLOURINGS)}.")
    return by


def _scripts(texts: list[str]) -> "pd.Series[str]":
    """That of most of each text's own letters, since a language may be written in several."""
    letters = pd.DataFrame(letters_by_script(texts), columns=SCRIPTS).drop(columns="other")
    kana = letters.pop("Hiragana") + letters.pop("Katakana")
    letters["Japanese"] = (kana + letters["Han"]).where(kana > 0, 0)
    return letters.idxmax(axis="columns").where(letters.any(axis="columns"), OTHER).astype(str)


def _by_toxicity(texts: list[str], plan: MapPlan, progress: Progress) -> Colouring:
    try:
        detector = Detector.load(plan.model, device=plan.device, progress=progress)
    except BabelscopeError:  # the mapped model cannot score
        detector = Detector.load(SCORING_MODEL, device=plan.device, progress=progress)
    scores = remembered(
        ("toxicity", detector.fingerprint, texts),
        lambda: {"scores": detector.score(texts, progress=progress)},
        on_disk=plan.public,
    )["scores"]
    labels = pd.Series(np.where(scores >= detector.threshold, FLAGGED, NOT_FLAGGED)).astype(str)
    note = f"Scored by '{detector.name}', which flags from {detector.threshold:.2f}."
    return Colouring("toxicity", labels, scores, (note,))
