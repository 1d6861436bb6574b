"""From records with named fields, as JSON and Parquet hold them, to a table."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from ..errors import BabelscopeError
from ..wording import counted, quoted
from . import limits
from .cells import cell_text
from .table import Chunks, Table, batched, closing_chunk, empty


def chunks_of_records(name: str, records: Iterable[object]) -> Chunks:
    columns: dict[str, None] = {}
    nulls = 0

    def rows() -> Iterator[dict[str, str]]:
        nonlocal nulls
        for number, record in enumerate(records, 1):
            if record is None:
                nulls += 1
                continue
            row = _row(f"Record {number:,} of {name}", record)
            if not row.keys() <= columns.keys():
                columns.update(dict.fromkeys(row))
                limits.check_columns(name, len(columns))
            yield row

    for batch in batched(rows(), lambda row: len(row) + sum(map(len, row.values()))):
        cells = {header: [row.get(header, "") for row in batch] for header in columns}
        yield Table(pd.DataFrame(cells, index=range(len(batch)), dtype=str))
    if not columns:
        raise empty(name)
    yield closing_chunk(columns, [f"Dropped {counted(nulls, 'null record')}."] if nulls else [])


def _row(place: str, record: object) -> dict[str, str]:
    if isinstance(record, str):
        record = {"text": record}
    if not isinstance(record, dict):
        raise BabelscopeError(
            f'{place} has no named fields. Write each record like {{"text": "Hello"}}.'
        )
    row: dict[str, str] = {}
    _flatten(place, record, row)
    return row


def _flatten(
    place: str, record: Mapping[str, object], row: dict[str, str], prefix: str = "", depth: int = 1
) -> None:
    """`{"translation": {"en": …}}` becomes a column `translation.en`."""
    limits.check_nesting(place, depth)
    for key, value in record.items():
        header = prefix + cell_text(key)
        if isinstance(value, dict) and value:
            _flatten(place, value, row, f"{header}.", depth + 1)
            continue
        if isinstance(value, list):
            _check_depth(place, value, depth + 1)
        if header in row:
            raise twice(place, header)
        row[header] = cell = cell_text(value)
        limits.check_cell_length(place, len(cell))


def _check_depth(place: str, values: Iterable[object], depth: int) -> None:
    limits.check_nesting(place, depth)
    for value in values:
        if isinstance(value, list | dict):
            _check_depth(place, value.values() if isinstance(value, dict) else value, depth + 1)


def twice(place: str, field: str) -> BabelscopeError:
    return BabelscopeError(f"{place} has two fields called {quoted(field)}. Keep one of them.")
