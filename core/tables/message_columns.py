"""Which columns hold the messages, their labels and their languages."""

from dataclasses import dataclass

import pandas as pd

from ..errors import BabelscopeError
from ..wording import listed, quoted
from .columns import LABEL_NAMES, LANGUAGE_NAMES, TEXT_NAMES, find_column, matching_columns
from .labels import are_labels, parse_labels


@dataclass(frozen=True)
class MessageColumns:
    text: str
    label: str | None = None
    language: str | None = None

    def describe(self) -> str:
        parts = {"messages": self.text, "labels": self.label, "languages": self.language}
        return ", ".join(
            f"{what} from {quoted(header)}" for what, header in parts.items() if header
        )


def choose_columns(
    name: str,
    frame: pd.DataFrame,
    text: str | None,
    label: str | None,
    language: str | None,
    labelled: bool,
) -> tuple[MessageColumns, list[str]]:
    """The columns asked for, else those with familiar headers; and notes on any close call."""
    notes = []

    def choose(role: str, asked: str | None, usual: tuple[str, ...]) -> str:
        headers = matching_columns(frame, usual) if asked is None else [find_column(frame, [asked])]
        if not headers or headers[0] is None:
            missing = f"obvious {role} column" if asked is None else f"column {quoted(asked)}"
            raise BabelscopeError(
                f"There is no {missing} in {name}. "
                f"Choose from {listed(list(frame.columns))} with --{role}-column."
            )
        if rival := headers[1:] and headers[1]:
            notes.append(
                f"Took the {role} from the column {quoted(headers[0])}, not {quoted(rival)}."
            )
        return headers[0]

    if text is None and len(frame.columns) == 1:
        text = frame.columns[0]
    has_languages = language is not None or matching_columns(frame, LANGUAGE_NAMES)
    columns = MessageColumns(
        choose("text", text, TEXT_NAMES),
        choose("label", label, LABEL_NAMES) if labelled else None,
        choose("language", language, LANGUAGE_NAMES) if has_languages else None,
    )
    return columns, notes


def suggest_columns(frame: pd.DataFrame) -> MessageColumns:
    """A guess that never fails, for a page that shows it and lets the user change it."""
    texts = matching_columns(frame, TEXT_NAMES) or sorted(
        frame.columns, key=lambda header: -frame[header].head(1000).str.len().sum()
    )
    labels = (h for h in matching_columns(frame, LABEL_NAMES) if are_labels(frame[h]))
    languages = iter(matching_columns(frame, LANGUAGE_NAMES))
    return MessageColumns(texts[0], next(labels, None), next(languages, None))


def unread_labels(name: str, frame: pd.DataFrame) -> list[str]:
    """Why the column that is named like labels could not be suggested, if there is one."""
    for header in matching_columns(frame, LABEL_NAMES)[:1]:
        try:
            parse_labels(name, frame[header])
        except BabelscopeError as error:
            return [f"Read no labels. {error}"]
    return []
