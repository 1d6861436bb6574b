"""A detector that can learn: it runs its layers once for a passage, whatever head it tries."""

import copy
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit

from ..arrays import Floats
from ..errors import BabelscopeError
from ..model.tokens import TokenIds, windows
from ..progress import Progress, silent
from ..toxicity import Detector
from .editing import HeadWeights, general_step, remembering

_TENSORS = {
    "dense": "head.dense.weight",
    "dense_bias": "head.dense.bias",
    "out": "head.out_proj.weight",
    "out_bias": "head.out_proj.bias",
}
# In logits from the threshold. A label nearer than the first is taken out to the second.
_SAFE_MARGIN, _GOAL_MARGIN = 0.3, 1.0
_MOST_REPLAY_LOST = 0.005


class Pupil(Detector):
    """It reads and scores as the detector does, so what it gets right is right once saved."""

    def __init__(self, parent: Detector, max_tokens: int | None = None) -> None:
        """`max_tokens` gives it another window than its `parent` has."""
        from torch import nn

        from ..model.adapter import Adapter
        from ..model.hub import model_folder

        model = parent._model
        if model.card is None:
            raise BabelscopeError(
                f"'{parent.name}' is not a Babelscope detector, so it cannot be taught. Choose "
                "'detector', or one that was trained or taught here."
            )
        window = model.tokenizer.allowed(max_tokens or model.card.max_tokens)
        card = replace(model.card, max_tokens=window)
        super().__init__(parent.name, replace(model, card=card, classifier=nn.Identity()))
        self._adapter = replace(Adapter.read(model_folder(parent.name, silent)), card=card)
        self.head = HeadWeights(
            **{part: self._adapter.tensors[key].double().numpy() for part, key in _TENSORS.items()},
            memories=tuple(card.training.get("memories", ())),
        )
        self._vectors: dict[TokenIds, Floats] = {}
        self.read = cache(parent.read)  # type: ignore[method-assign]

    def seen(self, text: str) -> str:
        """Equal for two messages that it cannot tell apart."""
        return self._as_seen(self._as_read(text))

    def taught(self, labelled: pd.DataFrame, replay: pd.DataFrame) -> "Pupil":
        """A copy that has learned the `labelled` rows, and holds its scores on the `replay` rows.

        Both have `text` and `label`. Replayed rows need no label, and are never trained towards it.
        """
        pupil = copy.copy(self)
        passages, replayed = self._passages(labelled), self._passages(replay)
        vectors, held = (self._bos(list(rows["ids"])) for rows in (passages, replayed))
        rude = passages["label"].to_numpy() == 1

        def accuracy(head: HeadWeights) -> float:
            flagged = head.logits(held)[:, 0] >= logit(self.threshold)
            return float((flagged == replayed["label"])[replayed["label"].notna()].mean())

        step = general_step(self.head, vectors, rude, held)
        heads = (self.head.stepped(share * step) for share in (1, 0.5, 0.25))
        least = accuracy(self.head) - _MOST_REPLAY_LOST
        pupil.head = next((head for head in heads if accuracy(head) >= least), self.head)

        sides = np.where(rude, 1, -1)
        margins = sides * (logit(pupil.score(passages["text"])) - logit(self.threshold))
        goals = self._goals(passages)
        short = sides * (goals - pupil.head.logits(vectors)[:, 0]) > 0
        # Where room is scarce, wrong verdicts come before those that are only narrowly right.
        order = np.argsort(margins > 0, kind="stable")
        chosen = order[(short & (margins < _SAFE_MARGIN))[order]][: pupil.head.room]
        pupil.head = remembering(pupil.head, vectors, chosen, goals[chosen], held)
        return pupil

    def save(self, folder: Path, record: dict[str, object]) -> None:
        """An ordinary detector folder, with the `record` of its teaching in the card."""
        import torch

        parent = self._adapter
        head = {key: torch.tensor(getattr(self.head, n)).float() for n, key in _TENSORS.items()}
        training = record | {
            "memories": list(self.head.memories),
            "learned": sorted(self.learned),
            "held_out": parent.card.training.get("held_out"),
            "after": parent.card.training,
        }
        card = replace(parent.card, threshold=self.threshold, training=training)
        replace(parent, card=card, tensors=parent.tensors | head).write(folder)

    def _as_read(self, text: str) -> str:
        return self.read(text.strip()).text

    def _passages(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Every reading and window of a harmless message is harmless. Of another, one counts."""
        read = [
            [reading.text for reading in self._readings(text.strip())[: 1 if rude else None]]
            for text, rude in zip(rows["text"], rows["label"] == 1, strict=True)
        ]
        rows = (
            rows.reset_index(drop=True).assign(read=pd.Series(read, dtype=object)).explode("read")
        )
        parts = [windows(ids, self._window) for ids in self._encode(rows["read"])]
        rows = rows.assign(ids=pd.Series(parts, rows.index, dtype=object))
        rows = (
            rows.assign(long=rows["ids"].map(len) > 1).explode("ids").reset_index(names="message")
        )
        logits = pd.Series(self.head.logits(self._bos(list(rows["ids"])))[:, 0])
        worst = logits.groupby(rows["message"]).transform("idxmax") == rows.index
        return rows[worst | (rows["label"] == 0)]

    def _goals(self, passages: pd.DataFrame) -> Floats:
        """A passage must be so clear that no second look can overturn it."""
        from ..toxicity.passages import (
            CLEARLY_HARMLESS,
            CLEARLY_RUDE,
            NOTHING_HIDDEN,
            few_sentences,
        )

        rude, long = passages["label"].to_numpy() == 1, passages["long"].to_numpy()
        high = np.where(long, max(self.threshold, CLEARLY_RUDE), self.threshold)
        low = np.where(long, min(self.threshold, CLEARLY_HARMLESS), self.threshold)
        several = [bool(few_sentences(self._as_read(text))) for text in passages["text"]]
        low = np.where(several, np.minimum(low, NOTHING_HIDDEN), low)
        return np.where(rude, logit(high) + _GOAL_MARGIN, logit(low) - _GOAL_MARGIN)

    def _bos(self, passages: list[TokenIds]) -> Floats:
        """Of passages that it has scored."""
        return np.array([self._vectors[ids] for ids in passages])

    def _rated(
        self, groups: list[list[TokenIds]], progress: Progress, stage: str = "Scoring"
    ) -> list[Floats]:
        passages = [ids for group in groups for ids in group]
        new = (ids for ids in passages if ids not in self._vectors)
        self._vectors.update(self._run(new, self._outputs, progress, stage))
        vectors = self._bos(passages).reshape(len(passages), len(self.head.dense))
        ratings = self._readout.ratings(self.head.logits(vectors))
        return np.split(ratings, np.cumsum([len(group) for group in groups]))[:-1]
