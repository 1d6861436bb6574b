"""The many ways to write "rude" and "harmless"."""

import math
import re
import unicodedata

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import BabelscopeError
from ..wording import quoted
from .columns import bare

_KINDS = ("rude", "toxic", "offensive", "abusive", "hate", "hateful", "harmful")
_YES = ("yes", "y", "true", "t", "oui", "vrai", "ja", "wahr", "sí", "verdadero", "да", "истина")
_NO = ("no", "n", "false", "f", "non", "faux", "nein", "falsch", "falso", "нет", "ложь")
_HARMLESS = ("harmless", "clean", "ok", "neutral", "normal", "benign", "safe", "polite")
_WORDS = {
    **dict.fromkeys((*_YES, *_KINDS), 1.0),
    **dict.fromkeys((*_NO, *_HARMLESS), 0.0),
    **{negation + kind: 0.0 for negation in ("non", "not") for kind in _KINDS},
}
ANSWERS = frozenset((*_YES, *_NO))
VERDICTS = frozenset(_WORDS) - ANSWERS
GAPS = ("", "na", "n/a", "#n/a", "nan", "null")
_NUMBER = re.compile(r"([01])(?:[.,]0+)?(?:[eE][-+]?0+)?")


def parse_labels(name: str, cells: "pd.Series[str]") -> Floats:
    meanings = {value: _meaning(value) for value in cells.unique()}
    for value, meaning in meanings.items():
        if meaning is None:
            raise BabelscopeError(
                f"Data row {cells.index[cells == value][0] + 1:,} of {name} has {quoted(value)} in "
                f"the label column {quoted(str(cells.name))}. Use 1 or 0, yes or no, or rude or "
                "harmless."
            )
    return np.array([meanings[value] for value in cells.tolist()], dtype=np.float64)


def are_labels(cells: "pd.Series[str]") -> bool:
    meanings = set(map(_meaning, cells.unique()))
    return None not in meanings and not meanings.isdisjoint((0, 1))


def _meaning(value: str) -> float | None:
    value = unicodedata.normalize("NFKC", value).strip()
    if value.casefold() in GAPS:
        return math.nan
    if number := _NUMBER.fullmatch(value):
        return float(number[1])
    return _WORDS.get(bare(value))
