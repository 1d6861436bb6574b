"""Detected languages, as users read and export them."""

from collections.abc import Sequence

import pandas as pd

from ..languages import UNDETERMINED, language_name
from ..tables import with_columns
from .detector import verdicts

_MOST_CANDIDATES = 3
_LEAST_LISTED = 0.01
_MOST_NAMED = 5
_NORWEGIAN = ("nb", "nn")


def with_languages(rows: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """A user's rows, with what was found for each. Their own columns all stay."""
    return with_columns(rows, {str(name): column.array for name, column in found.items()})


def findings(probabilities: pd.DataFrame, with_candidates: bool) -> pd.DataFrame:
    """`language` and `confidence`, and if asked `candidates`, such as `es 0.61, gl 0.20`."""
    found = verdicts(probabilities)
    if not with_candidates:
        return found
    values, codes = probabilities.to_numpy(), list(probabilities.columns)
    lists = [
        ", ".join(f"{codes[at]} {row[at]:.2f}" for at in top if row[at] >= _LEAST_LISTED)
        for row, top in zip(values, (-values).argsort(axis=1)[:, :_MOST_CANDIDATES], strict=True)
    ]
    return found.assign(candidates=pd.array(lists, dtype="str"))


def excluded_notes(unrestricted: pd.DataFrame, candidates: Sequence[str]) -> list[str]:
    """Narrowing forces a choice, so say where a language outside it would have won."""
    return [
        f"Among all languages, line {line} would be {language_name(code)}."
        for line, code in enumerate(unrestricted["language"], 1)
        if code not in (UNDETERMINED, *candidates)
    ]


def excluded_tally_notes(unrestricted: pd.DataFrame, candidates: Sequence[str]) -> list[str]:
    """The same for a file, in one sentence."""
    languages = unrestricted["language"]
    counts = languages[~languages.isin([UNDETERMINED, *candidates])].value_counts()
    named = [f"{count:,} {language_name(str(code))}" for code, count in counts.items()]
    listed = ", ".join(named[:_MOST_NAMED]) + " and others" * (len(named) > _MOST_NAMED)
    note = (
        f"Among all languages, {counts.sum():,} of these messages would get one that is not a "
        f"candidate: {listed}."
    )
    return [note] if named else []


def agreement_notes(found: pd.DataFrame, stated: Sequence[str] | None) -> list[str]:
    """How detection compares with a file's own language column, where both name a language."""
    theirs = pd.Series(stated or UNDETERMINED, found.index)
    both = (found["language"] != UNDETERMINED) & (theirs != UNDETERMINED)
    # Plain "Norwegian" covers both of its written forms, which the detector tells apart.
    norwegian = (theirs == "no") & found["language"].isin(_NORWEGIAN)
    agreed = ((found["language"] == theirs) | norwegian)[both].sum()
    note = f"Agrees with the file's own language in {agreed:,} of {both.sum():,} rows."
    return [note] if both.any() else []
