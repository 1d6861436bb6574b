"""The optimisation itself. A resumed run takes the very steps that an unbroken one would."""

import hashlib
import io
import math
import pickle
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.optim import Adagrad, AdamW

from ..errors import BabelscopeError
from ..model.devices import is_out_of_memory
from ..model.tokens import TokenIds
from ..runtime.files import atomic_path
from .network import Network
from .settings import TrainingSettings

CHECKPOINT_FILE = "checkpoint.pt"
CHECKPOINT_SECONDS = 60.0
_WARM_UP = 0.04  # of the steps
_KIND_WEIGHT = 0.3  # of each kind's loss, beside that of rudeness
_OFFSET_PACE = 10  # an offset is one number that may have a whole logit to travel
# A word is seen too seldom for AdamW's small steps, so it gets Adagrad's large ones. Gradients well
# under the floor, as from a message that is already judged rightly, hardly move it.
_WORD_PACE, _WORD_FLOOR = 400, 1e-3


def in_order(rows: pd.DataFrame, settings: TrainingSettings) -> pd.DataFrame:
    """Each row as often as the run shows it, in that order.

    Every source and label is spread evenly over an epoch, so that batches differ little in their
    share of rude rows. That matters since a batch is standardised by its own mean.
    """
    generator = np.random.default_rng(settings.seed)
    epochs = []
    for _ in range(math.ceil(settings.epochs)):
        shuffled = rows.sample(frac=1, random_state=generator)
        visits = [shuffled[shuffled["repeat"] > visit] for visit in range(rows["repeat"].max())]
        shown = pd.concat(visits, ignore_index=True)
        strata = shown.groupby(["source", "label", "repeat"])["text"]
        place = (strata.cumcount() + generator.random(len(shown))) / strata.transform("size")
        epochs.append(shown.iloc[place.argsort()])
    wanted = max(settings.batch_size, round(settings.epochs * rows["repeat"].sum()))
    return pd.concat(epochs, ignore_index=True).head(wanted)


class Loop:
    """`rows` are in order, with `ids`, `source`, `own_definition`, `target` and the `kinds`."""

    def __init__(
        self,
        network: Network,
        rows: pd.DataFrame,
        kinds: Sequence[str],
        settings: TrainingSettings,
        folder: Path,
    ) -> None:
        self._network, self._settings = network, settings
        self._ids: list[TokenIds] = rows["ids"].tolist()
        targets = rows[["target", *kinds]].to_numpy(np.float32)
        self._targets = torch.tensor(targets, device=network.device)
        self._weights = self._targets.new_tensor([1.0] + [_KIND_WEIGHT] * len(kinds))
        # A source that draws the line elsewhere than we do gets an offset, in training only.
        sources = pd.get_dummies(rows["source"].where(rows["own_definition"]))
        self._sources = torch.tensor(sources.to_numpy(np.float32), device=network.device)
        self._offsets = self._targets.new_zeros(sources.shape[1], requires_grad=True)
        self._batches = np.array_split(range(len(rows)), -(-len(rows) // settings.batch_size))
        trained = [value for value in network.parameters() if value.requires_grad]
        words = network.word_updates
        self._dense = [value for value in [*trained, self._offsets] if value not in set(words)]
        self._parameters = [*self._dense, *words]
        self._optimizers: list[torch.optim.Optimizer] = [
            AdamW(self._dense, settings.learning_rate, weight_decay=0.01, fused=True)
        ]
        if words:
            rate = _WORD_PACE * settings.learning_rate
            self._optimizers.append(Adagrad(words, rate, initial_accumulator_value=_WORD_FLOOR**2))
        self._checkpoint = folder / CHECKPOINT_FILE
        described = repr((self._ids, settings)).encode() + targets.tobytes()
        self._digest = hashlib.sha256(described).hexdigest()
        self.total = len(self._batches)
        self.done = self._restore() if self._checkpoint.exists() else 0

    def steps(self) -> Iterator[float]:
        """Take the remaining steps, yielding the loss of each."""
        saved_at = time.monotonic()
        while self.done < self.total:
            try:
                loss = self._step(sorted(self._batches[self.done], key=lambda r: len(self._ids[r])))
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                raise BabelscopeError(
                    "The GPU ran out of memory. Use smaller batches, or train on the CPU."
                ) from error
            self.done += 1
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS or self.done == self.total:
                self._save()
                saved_at = time.monotonic()
            yield loss

    def _step(self, rows: list[int]) -> float:
        logits = self._network([self._ids[row] for row in rows], self._settings.bfloat16)
        logits[:, 0] += _OFFSET_PACE * self._sources[rows] @ self._offsets
        targets = self._targets[rows]
        loss = binary_cross_entropy_with_logits(
            logits, targets.nan_to_num(), self._weights * ~targets.isnan(), reduction="sum"
        ) / len(rows)
        loss.backward()  # type: ignore[no-untyped-call]
        if not torch.nn.utils.clip_grad_norm_(self._dense, 1.0).isfinite():
            raise BabelscopeError("Training diverged. Start again with a lower learning rate.")
        position = (self.done + 0.5) / self.total
        share = min(position / _WARM_UP, (1 - position) / (1 - _WARM_UP))
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * share
            with torch.sparse.check_sparse_tensor_invariants():  # type: ignore[no-untyped-call]
                optimizer.step()
            optimizer.zero_grad()
        return loss.item()

    def _save(self) -> None:
        state = {
            "run": self._digest,
            "step": self.done,
            "parameters": [value.detach() for value in self._parameters],
            "optimizers": [optimizer.state_dict() for optimizer in self._optimizers],
        }
        torch.save(state, saved := io.BytesIO())  # torch hides a full disk behind its own error
        with atomic_path(self._checkpoint) as scratch:
            scratch.write_bytes(saved.getbuffer())

    def _restore(self) -> int:
        """Returns how many steps are already done."""
        try:
            state = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
            raise BabelscopeError(
                f"{self._checkpoint} is damaged. Delete it to start over."
            ) from error
        if state["run"] != self._digest:
            raise BabelscopeError(
                f"{self._checkpoint} is from a run with other data or settings. Repeat that run "
                "to resume it, choose another folder, or delete the file."
            )
        with torch.no_grad():
            for value, saved in zip(self._parameters, state["parameters"], strict=True):
                value.copy_(saved)
        for optimizer, saved in zip(self._optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        return int(state["step"])
