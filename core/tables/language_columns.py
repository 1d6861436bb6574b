"""Which headers name a language. Nearly every short word is the code of one."""

import re
from collections.abc import Sequence

import langcodes
import pandas as pd

from ..errors import BabelscopeError
from ..languages import find_language, language_name
from ..wording import quoted
from .columns import TEXT_NAMES

_TEXT_WORDS = "|".join((*TEXT_NAMES, "translation", "source", "target", "src", "tgt", "sent"))
_DECORATED = re.compile(
    rf"(?:{_TEXT_WORDS})[\W_]+(?P<after>.+?)\)?|(?P<before>.+?)[\W_]+(?:{_TEXT_WORDS})",
    re.IGNORECASE,
)
# Indonesian, Norwegian, Tsonga, Tongan and so on, but more often something else.
_DOUBTFUL = {"id", "no", "nr", "ts", "to", "ind", "cat", "est", "fin"}
_NEVER = {"src", "ref", "label", "run", "min", "man"}
_MIN_SPEAKERS = 3_000_000
_SAMPLE_CELLS = 200
_SAMPLE_CHARACTERS = 200
_LETTER = r"[^\W\d_]"


def language_columns(name: str, frame: pd.DataFrame) -> dict[str, str]:
    """The header of each language's column, by language code."""
    columns: dict[str, str] = {}
    for header in frame.columns:
        code = _language_of(header, frame[header])
        if code in columns:
            raise BabelscopeError(
                f"The columns {quoted(columns[code])} and {quoted(header)} of {name} are both "
                f"{language_name(code)}. Keep one of them."
            )
        if code:
            columns[code] = header
    return columns


def name_languages(headers: Sequence[str]) -> bool:
    """Whether most of these headers name a language each, beyond doubt and with no cells to see."""
    if any(header.startswith(" ") for header in headers):
        return False  # "Hi, Dan" is a sentence
    named = map(_named_by, headers[:_SAMPLE_CELLS])
    codes = {code for code, is_sure in filter(None, named) if is_sure}
    return len(codes) > max(1, len(headers) / 2)


def _language_of(header: str, cells: "pd.Series[str]") -> str | None:
    if (named := _named_by(header)) is None:
        return None
    code, is_sure = named
    sample = cells[cells.str.strip() != ""].head(_SAMPLE_CELLS)
    filled = sample.str.slice(0, _SAMPLE_CHARACTERS).tolist()
    return code if _mostly(_LETTER, filled) and (is_sure or _are_sentences(filled)) else None


def _named_by(header: str) -> tuple[str, bool] | None:
    """The language that a header may name, and whether it can hardly mean anything else."""
    header = header.strip()[:_SAMPLE_CHARACTERS]
    decorated = _DECORATED.fullmatch(header)
    spelling = (decorated["after"] or decorated["before"]) if decorated else header
    code = find_language(spelling)
    if code is None or spelling.lower() in _NEVER:
        return None
    if re.split(r"[-_]", spelling.lower())[0] in _DOUBTFUL:
        return code, False
    if _is_rare(code) and spelling.lower() != language_name(code).lower():
        deliberate = decorated or re.fullmatch(rf"{code}[-_][A-Z][a-z]{{3}}", spelling)
        return (code, False) if deliberate else None
    return code, True


def _is_rare(code: str) -> bool:
    return len(code) > 2 and langcodes.get(code).speaking_population() < _MIN_SPEAKERS


def _are_sentences(cells: list[str]) -> bool:
    """Sentences have spaces and differ from each other; ids, dates and categories do not."""
    return len(set(cells)) > len(cells) / 2 and _mostly(rf"{_LETTER}\W* \W*{_LETTER}", cells)


def _mostly(pattern: str, cells: list[str]) -> bool:
    return sum(1 for cell in cells if re.search(pattern, cell)) > len(cells) / 2
