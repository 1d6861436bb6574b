"""Labelled messages to train or evaluate on, from a plain file or an exported review."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import BabelscopeError
from ..tables import (
    MessageColumns,
    Messages,
    Source,
    find_column,
    messages_in,
    parse_labels,
    read_messages,
    read_table,
)
from ..wording import counted, listed, quoted
from .stored import ADDED, DECISION, is_export, resumed, with_headers_as_exported


def labelled_messages(
    source: Source,
    text_column: str | None,
    label_column: str | None,
    language_column: str | None = None,
) -> Messages:
    """Any labelled file. In an export, decisions beat its own labels, and verdicts are none."""
    table = read_table(source)
    if not is_export(table.frame):
        return read_messages(
            source,
            text_column=text_column,
            label_column=label_column,
            language_column=language_column,
            labelled=True,
        )
    table = replace(table, frame=with_headers_as_exported(source.name, table.frame))
    review, stamp = resumed(source.name, table.frame)
    frame, decisions, labels = table.frame, review.decisions.values, review.labels
    text = stamp.renamed.get(stamp.text, stamp.text)
    if text_column:
        text = _own_column(source.name, frame, text_column)
    if label_column == DECISION:
        labels = decisions
    elif label_column:
        labels = parse_labels(source.name, frame[_own_column(source.name, frame, label_column)])

    # Else a decision and the label that it overruled would cancel out in a repeated message.
    on_twin = pd.Series(decisions).groupby(frame[text].to_numpy()).transform("last").to_numpy()
    labels = np.where(np.isnan(labels) | np.isnan(on_twin), labels, on_twin)
    decided = ~np.isnan(decisions)
    note = (
        f"{source.name} is an exported review. Its labels are "
        f"{counted(decided.sum(), 'decision')} and {(~decided & ~np.isnan(labels)).sum():,} of the "
        "file's own. A verdict alone is no label."
    )
    language = "language" if "language" in frame else None
    if language_column:
        language = _own_column(source.name, frame, language_column)
    columns = MessageColumns(text, language=language)
    messages = messages_in(source, table, columns)
    labels = np.where(decided, decisions, labels)
    return replace(messages, labels=labels, notes=(*messages.notes, note))


def _own_column(name: str, table: pd.DataFrame, asked: str) -> str:
    own = table.drop(columns=list(ADDED), errors="ignore")
    if header := find_column(own, [asked, f"original_{asked}"]):
        return header
    raise BabelscopeError(
        f"{name} is an exported review, with no column {quoted(asked)} of its own. "
        f"Leave the option out, or choose from {listed(list(own.columns))}."
    )
