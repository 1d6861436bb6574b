"""A frame's cells as values that every output format can hold."""

import math

import numpy as np
import pandas as pd


def plain_rows(frame: pd.DataFrame) -> tuple[list[str], list[tuple[object, ...]]]:
    """The header, and rows of Python's own strings, numbers, booleans and None."""
    columns = [_plain_column(column) for _, column in frame.items()]
    return list(map(str, frame.columns)), list(zip(*columns, strict=True))


def _plain_column(column: pd.Series) -> list[object]:
    if column.dtype == "float32":
        column = column.astype(str).astype(float)  # 0.8, and not 0.800000011920929
    return [
        None if missing else _plain_value(value)
        for value, missing in zip(column.tolist(), column.isna(), strict=True)
    ]


def _plain_value(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)
