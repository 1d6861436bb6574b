"""The optimisation itself. A resumed run takes the very steps that an unbroken one would."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ..arrays import Integers
from ..errors import BabelscopeError
from ..model.devices import is_out_of_memory
from ..model.tokens import TokenIds
from .checkpoint import Checkpoint
from .network import Network
from .settings import TrainingSettings

CHECKPOINT_SECONDS = 60.0
_WARM_UP = 0.06  # of the steps


class Loop:
    """`rows` has `ids`, `label` and `repeat`."""

    def __init__(
        self, network: Network, rows: pd.DataFrame, settings: TrainingSettings, file: Path, run: str
    ) -> None:
        self._network, self._settings = network, settings
        self._ids: list[TokenIds] = rows["ids"].tolist()
        self._labels = torch.tensor(rows["label"].to_numpy(), dtype=torch.float32)
        self._batches = _batches(rows["repeat"].to_numpy(), settings)
        self._parameters = [value for value in network.parameters() if value.requires_grad]
        self._optimizer = torch.optim.AdamW(self._parameters, weight_decay=0.01, fused=True)
        self._checkpoint = Checkpoint(file, run, self._optimizer)
        self.total = len(self._batches)
        self.done = self._checkpoint.restore()

    def steps(self) -> Iterator[float]:
        """Take the remaining steps, yielding the loss of each."""
        saved_at = time.monotonic()
        while self.done < self.total:
            loss = self._step(self._batches[self.done])
            self.done += 1
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS or self.done == self.total:
                self._checkpoint.save(self.done)
                saved_at = time.monotonic()
            yield loss

    def _step(self, batch: Integers) -> float:
        rows = sorted(batch, key=lambda row: len(self._ids[row]))
        try:
            logits = self._network([self._ids[row] for row in rows], self._settings.bfloat16)
            loss = binary_cross_entropy_with_logits(logits, self._labels[rows].to(logits.device))
            loss.backward()  # type: ignore[no-untyped-call]
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            raise BabelscopeError(
                "The GPU ran out of memory. Lower --batch-size, or use --device cpu."
            ) from error
        if not torch.nn.utils.clip_grad_norm_(self._parameters, 1.0).isfinite():
            raise BabelscopeError("Training diverged. Start again with a lower --learning-rate.")
        position = (self.done + 0.5) / self.total
        share = min(position / _WARM_UP, (1 - position) / (1 - _WARM_UP))
        self._optimizer.param_groups[0]["lr"] = self._settings.learning_rate * share
        self._optimizer.step()
        self._optimizer.zero_grad()
        return loss.item()


def _batches(repeats: Integers, settings: TrainingSettings) -> list[Integers]:
    """Row numbers for each step. A repeated row comes once in each equal part of an epoch."""
    generator = np.random.default_rng(settings.seed)
    rows = np.repeat(np.arange(len(repeats)), repeats)
    visit = np.concatenate([np.arange(count) for count in repeats])
    order = np.concatenate(
        [
            rows[np.argsort((visit + generator.random(len(rows))) / repeats[rows])]
            for _ in range(settings.epochs)
        ]
    )
    return np.array_split(order, -(-len(order) // settings.batch_size))
