"""Reading a rudeness score out of a classifier's logits, whatever its labels are called."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import BabelscopeError
from ..statistics import expit

_RUDE = (
    "toxic|toxicity|rude|offensive|offensive_?language|abusive|abuse|hate|hateful|hate_?speech"
    "|harassment|insult|threat|obscene|severe_toxic|severe_toxicity|identity_hate|identity_attack"
)
_HARMLESS = f"neutral|normal|harmless|clean|ok|none|other|neither|acceptable|(not?|non)_?({_RUDE})"
_OUR_COLUMNS = ("toxicity", "flagged", "language")


class AmbiguousLabelsError(BabelscopeError):
    """The user has to say which of `labels` means rude."""

    def __init__(self, message: str, labels: list[str]) -> None:
        super().__init__(message, argument="toxic_label")
        self.labels = labels


@dataclass(frozen=True)
class Readout:
    rude: tuple[int, ...] = (0,)
    exclusive: bool = False
    """Softmax over labels that exclude each other, rather than a sigmoid for each."""
    labels: tuple[str, ...] = ("toxic",)

    @property
    def kinds(self) -> dict[str, int]:
        """By name, the outputs that say more than the score itself does."""
        if self.exclusive and len(self.labels) == 2:
            return {}
        return {
            f"{label}_label" if label in _OUR_COLUMNS else label: index
            for index, label in enumerate(self.labels)
            if (index,) != self.rude
        }

    def ratings(self, logits: Floats) -> Floats:
        """Each message's score, and then its kinds."""
        if self.exclusive:
            shares = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
        else:
            shares = expit(logits)
        rude = shares[:, self.rude]
        scores = rude.sum(axis=1) if self.exclusive else rude.max(axis=1)
        return np.column_stack([scores, shares[:, list(self.kinds.values())]])


def choose_readout(
    model: str, id2label: Mapping[int, str], problem_type: str | None, toxic_label: str | None
) -> Readout:
    labels = [str(id2label[index]) for index in sorted(id2label)]
    rude, harmless = _matching(labels, _RUDE), _matching(labels, _HARMLESS)
    general = _matching(labels, "toxic|toxicity")
    if problem_type == "regression":
        raise BabelscopeError(
            f"'{model}' predicts a quantity, not a probability. Choose a toxicity classifier."
        )
    if problem_type is None:
        # Kinds of abuse beside toxicity itself, or with no way out, cannot be alternatives.
        overlapping = len(rude) == len(labels) or (general and len(rude) > 1 and not harmless)
        exclusive = len(labels) > 1 and not overlapping
    else:
        exclusive = len(labels) > 1 and problem_type == "single_label_classification"

    if toxic_label is not None:
        if chosen := _matching(labels, re.escape(_plain(toxic_label))):
            return Readout(chosen, exclusive, tuple(labels))
    elif exclusive:
        all_known = len(labels) == 2 or len(rude) + len(harmless) == len(labels)
        if all_known and 0 < len(rude) < len(labels):
            return Readout(rude, exclusive, tuple(labels))
    elif chosen := general or rude or _only_label(labels):
        return Readout(chosen, exclusive, tuple(labels))
    cause = f"has no label '{toxic_label}'" if toxic_label else "does not say which label is rude"
    raise AmbiguousLabelsError(
        f"'{model}' {cause}. Name one of these: {', '.join(labels)}.", labels
    )


def _only_label(labels: list[str]) -> tuple[int, ...]:
    return (0,) if labels == ["LABEL_0"] else ()


def _matching(labels: list[str], pattern: str) -> tuple[int, ...]:
    return tuple(i for i, label in enumerate(labels) if re.fullmatch(pattern, _plain(label)))


def _plain(label: str) -> str:
    return re.sub(r"[\s-]+", "_", label.strip().lower())
