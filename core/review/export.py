"""A review as a table that people keep: exporting it, resuming it and training on it.

Every row carries a stamp that says how to read the file. A cell is the only thing that all formats
keep, and any row may be deleted or moved in a spreadsheet.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import BabelscopeError
from ..model.folding import text_keys
from ..tables import (
    MessageColumns,
    Messages,
    Source,
    find_column,
    find_messages,
    making_way,
    messages_in,
    parse_labels,
    read_table,
    with_columns,
)
from ..toxicity.verdicts import VERDICT_COLUMNS, verdict_columns
from ..wording import counted, listed, quoted
from .decisions import HARMLESS, RUDE, Decisions
from .queue import Review

VERSION = 2
STAMP, DECISION = "babelscope_review", "decision"
DECISION_WORDS = {RUDE: "rude", HARMLESS: "harmless"}
_ALWAYS_ADDED = (*VERDICT_COLUMNS, DECISION, STAMP)
_STAMP_OPENING = '{"version"'


@dataclass(frozen=True)
class Stamp:
    version: int
    model: str
    threshold: float
    text: str
    label: str | None
    renamed: dict[str, str]
    """The file's own columns that made way for ours: their own name, then that in the export."""
    kinds: tuple[str, ...] = ()
    """Version 1 has none."""

    @property
    def added(self) -> list[str]:
        return _added(self.kinds)


def exported(review: Review, model: str, threshold: float) -> pd.DataFrame:
    """Every row and column of the file, in its order. A row not yet scored has no score."""
    with review.lock:
        rows, kinds = review.snapshot(model), pd.DataFrame(review.scores_of(model).kinds)
    columns, renamed = review.columns, making_way(review.rows.columns, _added(kinds.columns))
    stamp = Stamp(
        VERSION, model, threshold, columns.text, columns.label, renamed, (*kinds.columns,)
    )
    added = verdict_columns(rows["toxicity"].to_numpy(), rows["language"].to_numpy(), threshold)
    added[DECISION] = rows["decision"].map(DECISION_WORDS).fillna("").astype(str)
    added[STAMP] = json.dumps(asdict(stamp), ensure_ascii=False, separators=(",", ":"))
    added |= {_header(kind): kinds[kind].to_numpy() for kind in stamp.kinds}
    return with_columns(review.rows, added)


def export_notes(review: Review, model: str) -> list[str]:
    renamed = making_way(review.rows.columns, _added(review.scores_of(model).kinds))
    changes = ", ".join(f"{quoted(own)} becomes {quoted(kept)}" for own, kept in renamed.items())
    return [f"In an export, the file's own {changes}."] if renamed else []


def is_export(table: pd.DataFrame) -> bool:
    header = find_column(table, [STAMP])
    return header is not None and bool(table[header].str.startswith(_STAMP_OPENING).any())


def decision_count(name: str, table: pd.DataFrame) -> int:
    """For the table of `labelled_messages`. Only an export has any."""
    return int(np.isfinite(parse_labels(name, table[DECISION])).sum()) if is_export(table) else 0


def resumed(name: str, table: pd.DataFrame, digest: str = "") -> tuple[Review, Stamp]:
    """The review that `table` is an export of. Scores that cannot be read will be made again."""
    table = _with_headers_as_exported(name, table)
    stamps = _stamps(name, table)
    stamp = next(iter(stamps.values()))
    rows = table.drop(columns=stamp.added, errors="ignore")
    rows = rows.rename(columns={kept: own for own, kept in stamp.renamed.items()})
    for header, frame in ((stamp.text, rows), (DECISION, table)):
        if header not in frame:
            raise BabelscopeError(
                f"{name} is an exported review, but its column {quoted(header)} is gone. "
                f"Put it back, or delete the column '{STAMP}' to open it as a new file."
            )
    label = stamp.label if stamp.label in rows else None
    ours = table.reindex(columns=stamp.added, fill_value="")
    review = Review(
        name,
        digest,
        rows,
        MessageColumns(stamp.text, label),
        parse_labels(name, rows[label]) if label else np.full(len(rows), np.nan),
        ours["language"].to_numpy(dtype=object, copy=True),
        Decisions(parse_labels(name, table[DECISION])),
    )
    values = _scores(ours["toxicity"])
    kinds = {kind: _scores(ours[_header(kind)]) for kind in stamp.kinds}
    for cell, its in reversed(stamps.items()):  # several, where exports were pasted together
        scores = review.scores_of(its.model, its.kinds)
        known = (table[STAMP] == cell) & ~np.isnan(values)
        scores.values[known], scores.done[known] = values[known], True
        for kind in kinds.keys() & its.kinds:
            scores.kinds[kind][known] = kinds[kind][known]
    return review, stamp


def labelled_messages(
    source: Source,
    text_column: str | None,
    label_column: str | None,
    language_column: str | None = None,
) -> Messages:
    """Any labelled file. In an export, decisions beat its own labels, and verdicts are none."""
    asked = text_column, label_column, language_column
    table = read_table(source, [header for header in asked if header is not None])
    if not is_export(table.frame):
        return find_messages(source, table, *asked, labelled=True)
    table = replace(table, frame=_with_headers_as_exported(source.name, table.frame))
    review, stamp = resumed(source.name, table.frame)
    frame, decisions, labels = table.frame, review.decisions.values, review.labels
    own = frame.drop(columns=stamp.added, errors="ignore")
    text = stamp.renamed.get(stamp.text, stamp.text)
    if text_column:
        text = _own_column(source.name, own, text_column)
    if label_column == DECISION:
        labels = decisions
    elif label_column:
        labels = parse_labels(source.name, frame[_own_column(source.name, own, label_column)])

    # Else a decision and the label that it overruled would cancel out in a repeated message.
    keys = text_keys(frame[text]).to_numpy()
    on_twin = pd.Series(decisions).groupby(keys).transform("last").to_numpy()
    labels = np.where(np.isnan(labels) | np.isnan(on_twin), labels, on_twin)
    decided = ~np.isnan(decisions)
    note = (
        f"{source.name} is an exported review. Its labels are "
        f"{counted(decided.sum(), 'decision')} and {(~decided & ~np.isnan(labels)).sum():,} of the "
        "file's own. A verdict alone is no label."
    )
    language = "language" if "language" in frame else None
    if language_column:
        language = _own_column(source.name, own, language_column)
    columns = MessageColumns(text, language=language)
    messages = messages_in(source, table, columns)
    labels = np.where(decided, decisions, labels)
    return replace(messages, labels=labels, notes=(*messages.notes, note))


def _own_column(name: str, own: pd.DataFrame, asked: str) -> str:
    if header := find_column(own, [asked, f"original_{asked}"]):
        return header
    raise BabelscopeError(
        f"{name} is an exported review, with no column {quoted(asked)} of its own. "
        f"Name none, or choose from {listed(list(own.columns))}."
    )


def _added(kinds: Iterable[str]) -> list[str]:
    return [*_ALWAYS_ADDED, *map(_header, kinds)]


def _header(kind: str) -> str:
    """Another publisher's label may be called anything."""
    return f"{kind}_label" if kind in _ALWAYS_ADDED else kind


def _with_headers_as_exported(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """A database or a BI tool may have changed the case or the spacing of every header."""
    if STAMP in table:
        return table
    table = table.rename(columns={find_column(table, [STAMP]): STAMP})
    stamp = next(iter(_stamps(name, table).values()))
    headers = filter(None, (stamp.text, stamp.label, *stamp.renamed.values(), *stamp.added))
    return table.rename(columns={find_column(table, [header]): header for header in headers})


def _stamps(name: str, table: pd.DataFrame) -> dict[str, Stamp]:
    cells = (cell for cell in table[STAMP].unique() if cell.startswith(_STAMP_OPENING))
    return {cell: _stamp(name, cell) for cell in cells}


def _stamp(name: str, cell: str) -> Stamp:
    try:
        fields = json.loads(cell)
        if fields["version"] > VERSION:
            raise BabelscopeError(
                f"{name} is a review in format {fields['version']}, and this Babelscope reads up "
                f"to {VERSION}. Upgrade Babelscope."
            )
        stamp = Stamp(**fields)
        threshold, kinds = float(stamp.threshold), tuple(stamp.kinds)
        return replace(stamp, threshold=threshold, renamed=dict(stamp.renamed), kinds=kinds)
    except (ValueError, TypeError) as error:
        raise BabelscopeError(
            f"A cell in the column '{STAMP}' of {name} has been changed, and cannot be read. "
            "Copy an intact cell of that column over it."
        ) from error


def _scores(cells: "pd.Series[str]") -> Floats:
    """A spreadsheet may have saved them with a decimal comma."""
    numbers = cells.str.strip().str.replace(",", ".")
    readable = pd.to_numeric(numbers, errors="coerce").between(0, 1)
    # Not what to_numeric gives, which may lose the last digit.
    return np.asarray(numbers.where(readable).astype(float), np.float64)
