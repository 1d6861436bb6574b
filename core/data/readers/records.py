"""JSON, JSON Lines and Parquet, whose rows are records with named fields."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from ...errors import BabelscopeError
from .cells import cell_text
from .columns import count_familiar
from .delimited import split_lines
from .source import check_row_count, check_unpacked_size, damaged
from .table import Table, empty
from .wording import quoted


class _TypedFloat(float):
    """Remembers that it was 1.10, and not 1.1."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


_DECODER = json.JSONDecoder(parse_float=_TypedFloat)


def read_json(name: str, text: str) -> Table:
    """Either kind, whatever the extension says: many a `.json` file holds JSON Lines."""
    lines = [(number, line) for number, line in enumerate(split_lines(text), 1) if line.strip()]
    if len(lines) > 1 and _is_json(lines[0][1]):
        return _table(name, [_parse(name, line, number) for number, line in lines])
    document = _parse(name, text, 1)
    if isinstance(document, dict) and not count_familiar(document):
        wrappers = [key for key, value in document.items() if _holds_records(value)]
        if len(wrappers) == 1:
            table = _table(name, document[wrappers[0]])
            return table.after([f"Read the records under {quoted(wrappers[0])}."])
    if isinstance(document, dict) and (records := _records_from_columns(document)):
        return _table(name, records)
    return _table(name, document if isinstance(document, list) else [document])


def _is_json(text: str) -> bool:
    try:
        _DECODER.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def read_parquet(name: str, content: bytes) -> Table:
    import pyarrow
    import pyarrow.parquet

    records, size = [], 0
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        check_row_count(name, file.metadata.num_rows)
        # Sizes in the footer leave out what repeated values grow to, so measure while reading.
        for batch in file.iter_batches(1024):
            size += batch.nbytes
            check_unpacked_size(name, size)
            records += batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise damaged(name, "Parquet file", error) from error
    return _table(name, records)


def _parse(name: str, text: str, first_line: int) -> object:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise BabelscopeError(
            f"Line {first_line + error.lineno - 1:,} of {name} is not valid JSON "
            f"({error.msg.removesuffix(' at')} at character {error.colno:,}). Mend it there."
        ) from error
    except (ValueError, RecursionError) as error:
        raise damaged(name, "JSON file", error) from error


def _holds_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _records_from_columns(document: Mapping[str, object]) -> list[dict[str, object]]:
    """For `{"text": ["a", "b"]}`, and for `{"text": {"0": "a", "1": "b"}}` as pandas writes."""
    records: dict[str, dict[str, object]] = {}
    for header, column in document.items():
        if isinstance(column, list):
            column = {str(at): value for at, value in enumerate(column)}
        if not (isinstance(column, dict) and all(map(str.isdigit, column))):
            return []
        for at, value in column.items():
            records.setdefault(at, {})[header] = value
    return list(records.values())


def _table(name: str, records: Sequence[object]) -> Table:
    rows = []
    for number, record in enumerate(records, 1):
        if isinstance(record, str):
            record = {"text": record}
        if not isinstance(record, dict):
            raise BabelscopeError(
                f"Record {number:,} of {name} has no named fields. "
                'Write each record like {"text": "Hello"}.'
            )
        rows.append({cell_text(key): cell_text(value) for key, value in _flattened(record)})
    frame = pd.DataFrame(rows, dtype=str).fillna("")
    if frame.columns.empty:
        raise empty(name)
    return Table(frame)


def _flattened(record: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """`{"translation": {"en": …}}` becomes a column `translation.en`."""
    for key, value in record.items():
        if isinstance(value, dict) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
