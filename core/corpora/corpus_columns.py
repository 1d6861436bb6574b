"""What each column of a corpus holds: one language's sentences, or a part of the long form."""

from collections.abc import Mapping

import pandas as pd

from ..errors import BabelscopeError
from ..languages import find_language, language_name
from ..tables.columns import ID_NAMES, LANGUAGE_NAMES, TEXT_NAMES, find_column, matching_columns
from ..tables.language_columns import language_columns
from ..wording import listed, quoted

TEXT, LANGUAGE, PAIR = "text", "language", "pair"
PARTS = {TEXT: "sentences", LANGUAGE: "their language", PAIR: "the id that translations share"}
Roles = dict[str, str]
"""From a header to a language code or one of `PARTS`. Other columns are left out."""


def guess_roles(name: str, frame: pd.DataFrame) -> Roles:
    texts, languages = matching_columns(frame, TEXT_NAMES), matching_columns(frame, LANGUAGE_NAMES)
    if texts and languages:
        pairs = dict.fromkeys(matching_columns(frame, ID_NAMES)[:1], PAIR)
        return {texts[0]: TEXT, languages[0]: LANGUAGE, **pairs}
    by_language = language_columns(name, frame)
    if len(by_language) > 1 or (by_language and not texts):
        return {header: code for code, header in by_language.items()}
    if texts or len(frame.columns) == 1:
        return {(texts or frame.columns)[0]: TEXT}
    raise BabelscopeError(
        f"Cannot tell which columns of {name} hold sentences: {listed(list(frame.columns))}. "
        "Name a column after each language, such as en and fr, or call one text, or say what "
        "they hold with --columns."
    )


def checked_roles(name: str, frame: pd.DataFrame, asked: Mapping[str, str]) -> Roles:
    """The user's choice, with headers as the file spells them and languages as codes."""
    headers: dict[str, str] = {}
    for spelling, meaning in asked.items():
        header = find_column(frame, [spelling])
        role = meaning.lower() if meaning.lower() in PARTS else find_language(meaning)
        if header is None:
            raise BabelscopeError(
                f"There is no column {quoted(spelling)} in {name}. "
                f"Choose from {listed(list(frame.columns))}."
            )
        if role is None:
            raise BabelscopeError(
                f"A column cannot hold {quoted(meaning)}. Name a language, such as fr, or one of: "
                f"{', '.join(PARTS)}."
            )
        if headers.setdefault(role, header) != header:
            raise BabelscopeError(
                f"The columns {quoted(headers[role])} and {quoted(header)} of {name} cannot both "
                f"hold {role_name(role)}. Choose one of them."
            )
    parts = headers.keys() & PARTS.keys()
    if not headers or (parts and (TEXT not in parts or len(parts) < len(headers))):
        raise BabelscopeError(
            f"Choose a language for each column of {name} that has sentences, or else one column "
            "of text, with or without its language and pair."
        )
    return {header: role for role, header in headers.items()}


def role_name(role: str) -> str:
    return PARTS.get(role) or language_name(role)
