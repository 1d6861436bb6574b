"""Scoring held-out rows with a network that is still in its training form."""

import numpy as np
import pandas as pd
import torch

from ..arrays import Floats
from ..model.adapter import Head
from ..model.batching import Batcher
from ..model.tokens import TokenIds, windows
from .network import Network

_TYPICAL_ROWS = 300


class Validator:
    """`training` has `ids`. A sample of it settles the head before each validation."""

    def __init__(self, network: Network, training: pd.DataFrame, limit: int) -> None:
        self._network, self._limit = network, limit
        self._typical = list(training.sample(frac=1, random_state=0)["ids"].head(_TYPICAL_ROWS))

    def run(self, rows: pd.DataFrame) -> tuple[Head, Floats]:
        """The settled head, and each row's logit: as in scoring, that of its worst passage."""
        head = self._network.settled_head(self._bos(self._typical))
        passages = rows["ids"].map(lambda ids: windows(ids, self._limit)).explode()
        logits = pd.Series(head(self._bos(list(passages)))[:, 0].tolist(), passages.index)
        return head, np.asarray(logits.groupby(level=0, sort=False).max())

    def _bos(self, sequences: list[TokenIds]) -> torch.Tensor:
        network = self._network
        vectors = torch.empty(len(sequences), network.head.dense.in_features, device=network.device)
        for batch, found in Batcher(network.device).run(sequences, network.bos):
            vectors[batch] = found
        return vectors
