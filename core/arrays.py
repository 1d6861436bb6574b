"""The arrays that pass between modules."""

import numpy as np
from numpy.typing import NDArray

from .errors import BabelscopeError

Vectors = NDArray[np.float32]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]
Strings = NDArray[np.object_]


def finite(values: Vectors, model: str) -> Vectors:
    if not np.isfinite(values).all():
        raise BabelscopeError(
            f"'{model}' returned NaN or infinity, so its weights are probably damaged. "
            "Fetch or train it again."
        )
    return values
