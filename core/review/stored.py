"""A review as a table that people keep: exporting it and resuming it.

Every row carries a stamp that says how to read the file. A cell is the only thing that all formats
keep, and any row may be deleted or moved in a spreadsheet.
"""

import json
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import BabelscopeError
from ..tables import find_column, making_way, parse_labels, with_columns
from ..toxicity.verdicts import VERDICT_COLUMNS, verdict_columns
from ..wording import quoted
from .decisions import HARMLESS, RUDE, Decisions
from .queue import Review

VERSION = 1
STAMP, DECISION = "babelscope_review", "decision"
ADDED = (*VERDICT_COLUMNS, DECISION, STAMP)
DECISION_WORDS = {RUDE: "rude", HARMLESS: "harmless"}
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


def exported(review: Review, model: str, threshold: float) -> pd.DataFrame:
    """Every row and column of the file, in its order. A row not yet scored has no score."""
    rows, renamed = review.snapshot(model), making_way(review.rows.columns, ADDED)
    stamp = Stamp(VERSION, model, threshold, review.text_column, review.label_column, renamed)
    added = verdict_columns(rows["toxicity"].to_numpy(), rows["language"].to_numpy(), threshold)
    added[DECISION] = rows["decision"].map(DECISION_WORDS).fillna("").astype(str)
    added[STAMP] = json.dumps(asdict(stamp), ensure_ascii=False, separators=(",", ":"))
    return with_columns(review.rows, added)


def is_export(table: pd.DataFrame) -> bool:
    header = find_column(table, [STAMP])
    return header is not None and bool(table[header].str.startswith(_STAMP_OPENING).any())


def resumed(name: str, table: pd.DataFrame) -> tuple[Review, Stamp]:
    """The review that `table` is an export of. Scores that cannot be read will be made again."""
    table = with_headers_as_exported(name, table)
    stamps = _stamps(name, table)
    stamp = next(iter(stamps.values()))
    rows = table.drop(columns=list(ADDED), errors="ignore")
    rows = rows.rename(columns={kept: own for own, kept in stamp.renamed.items()})
    for header, frame in ((stamp.text, rows), (DECISION, table)):
        if header not in frame:
            raise BabelscopeError(
                f"{name} is an exported review, but its column {quoted(header)} is gone. "
                f"Put it back, or delete the column '{STAMP}' to open it as a new file."
            )
    label = stamp.label if stamp.label in rows else None
    ours = table.reindex(columns=VERDICT_COLUMNS, fill_value="")
    review = Review(
        name,
        rows,
        stamp.text,
        label,
        parse_labels(name, rows[label]) if label else np.full(len(rows), np.nan),
        ours["language"].to_numpy(dtype=object, copy=True),
        Decisions(parse_labels(name, table[DECISION])),
    )
    values = _scores(ours["toxicity"])
    for cell, its in stamps.items():  # several, where exports were pasted together
        scores, known = review.scores_of(its.model), (table[STAMP] == cell) & ~np.isnan(values)
        scores.values[known], scores.done[known] = values[known], True
    return review, stamp


def with_headers_as_exported(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """A database or a BI tool may have changed the case or the spacing of every header."""
    if STAMP in table:
        return table
    table = table.rename(columns={find_column(table, [STAMP]): STAMP})
    stamp = next(iter(_stamps(name, table).values()))
    headers = filter(None, (stamp.text, stamp.label, *stamp.renamed.values(), *ADDED))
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
        return replace(stamp, threshold=float(stamp.threshold), renamed=dict(stamp.renamed))
    except (ValueError, TypeError) as error:
        raise BabelscopeError(
            f"A cell in the column '{STAMP}' of {name} has been changed, and cannot be read. "
            "Copy an intact cell of that column over it."
        ) from error


def _scores(cells: "pd.Series[str]") -> Floats:
    """A spreadsheet may have saved them with a decimal comma."""

    def score(cell: str) -> float:
        try:
            value = float(cell.replace(",", "."))
        except ValueError:
            return np.nan
        return value if 0 <= value <= 1 else np.nan

    return np.array([score(cell) for cell in cells.tolist()], dtype=np.float64)
