"""Scores for the steps that need a classifier, and what to say of a model that has none."""

from collections.abc import Sequence

import pandas as pd

from ..errors import BabelscopeError
from ..progress import Progress
from ..toxicity.detector import Detector
from ..toxicity.labels import AmbiguousLabelsError
from .finding import Finding, Tables
from .subject import Subject
from .wording import opening


def detector_of(subject: Subject, progress: Progress) -> Detector:
    return Detector.load(
        subject.model, device=subject.device, toxic_label=subject.toxic_label, progress=progress
    )


def scored(
    subject: Subject, texts: Sequence[str], progress: Progress, *, as_typed: bool = False
) -> Tables:
    """`scores`, or else the `labels` among which the rude one is unknown, if there are any."""
    subject.encoder(progress)  # a model that cannot be loaded is a failure, not a finding
    try:
        detector = detector_of(subject, progress)
    except BabelscopeError as error:
        labels = error.labels if isinstance(error, AmbiguousLabelsError) else []
        return {"labels": pd.DataFrame({"label": labels})}
    scores = detector.score(texts, as_typed=as_typed, progress=progress)
    return {"scores": pd.DataFrame({"score": scores, "threshold": detector.threshold})}


def threshold_of(tables: Tables) -> float:
    return float(tables["scores"]["threshold"].iloc[0])


def unclear_labels(tables: Tables) -> list[str]:
    return tables["labels"]["label"].tolist() if "labels" in tables else []


def unscored(subject: Subject, tables: Tables, consequence: str) -> Finding:
    name = opening(subject.phrase)
    if unclear_labels(tables):
        return Finding(
            f"{name} does not say which of its labels means rude",
            f"Until that label is named, {consequence}.",
        )
    return Finding(
        f"{name} cannot score messages",
        f"It turns text into numbers, but **has no classifier** that reads rudeness from them, so "
        f"{consequence}. The findings on meaning and language need none.",
    )
