"""Where a ranking's score matrices are worked out: with NumPy here, or with torch on a GPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats

Matrix = Any
"""An array or a tensor. The two agree on products, comparisons, indexing, `sum` and `argmax`."""


class OnHost:
    roominess = 1
    """How many times the usual size a block of scores may be."""

    def put(self, values: NDArray[Any]) -> Matrix:
        return values

    def get(self, values: Matrix) -> NDArray[Any]:
        return np.asarray(values)

    def highest(self, scores: Matrix) -> Floats:
        return self.get(scores.max(axis=1))

    def mean_of_highest(self, scores: Matrix, count: int) -> Matrix:
        return np.partition(scores, -count, axis=1)[:, -count:].mean(axis=1)


class OnDevice(OnHost):
    roominess = 10

    def __init__(self, device: str) -> None:
        self._device = device

    def put(self, values: NDArray[Any]) -> Matrix:
        import torch

        return torch.as_tensor(values, device=self._device)

    def get(self, values: Matrix) -> NDArray[Any]:
        return np.asarray(values.cpu())

    def highest(self, scores: Matrix) -> Floats:
        return self.get(scores.amax(dim=1))

    def mean_of_highest(self, scores: Matrix, count: int) -> Matrix:
        return scores.topk(count, dim=1).values.mean(dim=1)


HOST = OnHost()
