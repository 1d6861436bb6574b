"""Seeded samples that grow without changing: a larger one reuses the smaller one's embeddings."""

import numpy as np
import pandas as pd


def sample_rows(frame: pd.DataFrame, count: int | None, seed: int | list[int]) -> pd.DataFrame:
    """Up to `count` random rows, in their original order."""
    return frame.iloc[np.sort(np.random.default_rng(seed).permutation(len(frame))[:count])]
