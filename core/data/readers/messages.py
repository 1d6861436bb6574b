"""A file of messages, with their labels and languages where it has them."""

from dataclasses import dataclass

import pandas as pd

from ...arrays import Floats
from ...errors import BabelscopeError
from ..languages import UNDETERMINED
from .columns import LABEL_NAMES, LANGUAGE_NAMES, TEXT_NAMES, find_column
from .formats import read_table
from .labels import parse_labels
from .language_columns import cell_language
from .source import Source
from .table import Table
from .wording import counted, listed, quoted


@dataclass(frozen=True)
class Messages:
    table: Table
    texts: list[str]
    """One for each row of the table."""
    labels: Floats | None
    """1 for rude, 0 for harmless and NaN for an empty label. None unless asked for."""
    languages: list[str] | None
    """Codes, with `und` for an unknown language. None if the file has no such column."""
    notes: tuple[str, ...]
    """The table's notes, then those on its columns."""


def read_messages(
    source: Source,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    labelled: bool = False,
) -> Messages:
    table = read_table(source)
    frame, notes = table.frame, list(table.notes)

    if text_column is None and len(frame.columns) == 1 and not find_column(frame, TEXT_NAMES):
        text_column = frame.columns[0]
        notes.append(
            f"Took the first line, {quoted(text_column)}, as the header. "
            "If it is a message, put a line that says 'text' above it."
        )
    text_header = _choose(source, frame, "text", text_column, TEXT_NAMES, notes)

    labels = None
    if labelled:
        label_header = _choose(source, frame, "label", label_column, LABEL_NAMES, notes)
        labels = parse_labels(source.name, label_header, frame[label_header].tolist())

    languages = None
    if language_header := find_column(frame, LANGUAGE_NAMES):
        languages = _languages(frame[language_header].tolist(), notes)
    return Messages(table, frame[text_header].tolist(), labels, languages, tuple(notes))


def _choose(
    source: Source,
    frame: pd.DataFrame,
    role: str,
    asked: str | None,
    usual: tuple[str, ...],
    notes: list[str],
) -> str:
    names = usual if asked is None else (asked,)
    header = find_column(frame, names)
    if header is None:
        missing = f"obvious {role} column" if asked is None else f"column {quoted(asked)}"
        raise BabelscopeError(
            f"There is no {missing} in {source.name}. "
            f"Choose from {listed(list(frame.columns))} with --{role}-column."
        )
    rival = find_column(frame.drop(columns=header), names)
    if rival and asked is None:
        notes.append(f"Took the {role} from the column {quoted(header)}, not {quoted(rival)}.")
    return header


def _languages(spellings: list[str], notes: list[str]) -> list[str]:
    codes = list(map(cell_language, spellings))
    unknown = [
        spelling
        for spelling, code in zip(spellings, codes, strict=True)
        if code == UNDETERMINED and spelling.strip() not in ("", UNDETERMINED)
    ]
    if unknown:
        notes.append(
            f"Did not recognise the language of {counted(len(unknown), 'row')}: "
            f"{listed(dict.fromkeys(unknown))}."
        )
    return codes
