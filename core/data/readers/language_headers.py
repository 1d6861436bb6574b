"""Which headers name a language. Nearly every short word is the code of one."""

import re

import langcodes
import pandas as pd

from ...errors import BabelscopeError
from ..languages import find_language, language_name
from .columns import TEXT_NAMES
from .wording import quoted

_TEXT_WORDS = "|".join((*TEXT_NAMES, "translation", "source", "target", "src", "tgt", "sent"))
_DECORATED = re.compile(
    rf"(?:{_TEXT_WORDS})[\W_]+(?P<after>.+?)\)?|(?P<before>.+?)[\W_]+(?:{_TEXT_WORDS})",
    re.IGNORECASE,
)
# Indonesian, Norwegian, Tsonga, Tongan and so on, but more often something else.
_DOUBTFUL = {"id", "no", "nr", "ts", "to", "ok", "ind", "cat", "est", "fin", "ref", "src", "tag"}
_MIN_SPEAKERS = 3_000_000  # for a language that has only a three-letter code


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


def _language_of(header: str, cells: "pd.Series[str]") -> str | None:
    header = header.strip()
    decorated = _DECORATED.fullmatch(header)
    spelling = (decorated["after"] or decorated["before"]) if decorated else header
    code = find_language(spelling)
    filled = [cell for cell in cells if cell.strip()][:200]
    if code is None or not _mostly(r"[^\W\d_]", filled):
        return None
    if re.split(r"[-_]", spelling.lower())[0] in _DOUBTFUL:
        # Sentences have spaces and differ from each other; ids, dates and categories do not.
        varied = len(set(filled)) > len(filled) / 2
        if len(code) > 2 or not (varied and _mostly(r"[^\W\d_]\W* \W*[^\W\d_]", filled)):
            return None
    is_rare_code = len(code) > 2 and spelling.lower() == code and not decorated
    if is_rare_code and langcodes.get(code).speaking_population() < _MIN_SPEAKERS:
        return None
    return code


def _mostly(pattern: str, cells: list[str]) -> bool:
    return sum(1 for cell in cells if re.search(pattern, cell)) > len(cells) / 2
