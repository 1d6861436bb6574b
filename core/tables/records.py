"""Records with named fields, as JSON, JSON Lines and Parquet hold them."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import pandas as pd
import pyarrow as pa

from ..errors import BabelscopeError
from ..wording import counted, listed, quoted
from . import limits
from .columns import BARE_TEXT_NAMES, bare, count_familiar
from .source import Source, Text, reading
from .table import Table, cell_text, empty

Record = Mapping[str, Any]

_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"[^"\n]*"\s*[,\]]')
_NEXT_VALUE = re.compile(r"[^\s\ufeff]")  # files joined with `cat` keep their byte order marks
_LIST_NAMES = BARE_TEXT_NAMES | {"data", "results", "items", "records", "rows"}
_FEW_FIELDS = 50


def is_json(text: Text) -> bool:
    extension = text.source.extension
    is_named_so = extension in ("json", "jsonl", "ndjson")
    return is_named_so or (
        extension not in ("txt", "csv", "tsv") and bool(_OPENING.match(text.head))
    )


def parse_json(text: Text) -> list[Any]:
    """Every value in the file: one document, JSON Lines, or documents appended to each other."""
    content = text.source.content
    values = sum(map(content.count, (b",", b"[", b"{")))  # each takes far more memory than its text
    records = content.count(b"},{") + content.count(b"}, {") + content.count(b"}\n{")
    limits.check_shape(text.name, rows=records, cells=values)

    def fields(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(record := dict(pairs)) < len(pairs):
            raise _twice(text.name, Counter(key for key, _ in pairs).most_common(1)[0][0])
        return record

    decoder = json.JSONDecoder(parse_float=_TypedFloat, object_pairs_hook=fields)
    whole, documents, end = text.opened().read().rstrip(), [], 0
    with reading(text.name, "JSON file"):
        try:
            while start := _NEXT_VALUE.search(whole, end):
                document, end = decoder.raw_decode(whole, start.start())
                documents.append(document)
        except json.JSONDecodeError as error:
            raise BabelscopeError(
                f"Line {error.lineno:,} of {text.name} is not valid JSON "
                f"({error.msg.removesuffix(' at')} at character {error.colno:,}). Mend it there."
            ) from error
        except RecursionError as error:
            raise limits.too_deep(text.name) from error
    return documents


class _TypedFloat(float):
    """Remembers that it was 1.10, and not 1.1."""

    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


def json_table(name: str, documents: list[Any]) -> Table:
    if len(documents) == 1 and isinstance(documents[0], dict):
        found, notes = _records_in(name, documents[0])
    else:
        found, notes = [*chain(*(d if isinstance(d, list) else [d] for d in documents))], []
    left_out = "the rest of the document" if notes else ""
    records = [{"text": each} if isinstance(each, str) else each for each in found]
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict | None):
            raise BabelscopeError(
                f"Record {number:,} of {name} has no named fields. Write each record like "
                '{"text": "Hello"}.'
            )
    if nulls := records.count(None):
        notes.append(f"Dropped {counted(nulls, 'null record')}.")
    table = records_table(name, [record for record in records if record is not None])
    return replace(table, left_out=left_out).after(notes)


def records_table(name: str, records: Sequence[Record]) -> Table:
    """`{"translation": {"en": …}}` becomes a column `translation.en`."""
    columns: dict[str, Any] = {}
    nested: dict[str, int] = {}

    def add(records: Sequence[Record], prefix: str, depth: int) -> None:
        keys = dict.fromkeys(chain.from_iterable(records))
        limits.check_shape(name, len(records), len(columns) + len(keys))
        for key in keys:
            header, values = prefix + cell_text(key), [record.get(key) for record in records]
            kinds = set(map(type, values))
            if dict in kinds and _are_fields(objects := _objects(values), len(columns)):
                if depth == limits.MAX_NESTING:
                    raise limits.too_deep(name)
                add(objects, f"{header}.", depth + 1)
                values = [None if isinstance(value, dict) else value for value in values]
                if not (kinds := kinds - {dict, type(None)}):
                    continue
            if header in columns:
                raise _twice(name, header)
            if kinds & {list, dict}:
                rows = (at for at, value in enumerate(values) if isinstance(value, list | dict))
                nested[header] = next(rows)
                _check_depth(name, values, depth)
            columns[header] = _texts(values, kinds)

    add(records, "", 1)
    if not columns:
        raise empty(name)
    return Table(pa.table(columns).to_pandas(), nested=nested)


def _objects(values: list[Any]) -> list[Record]:
    nothing: Record = {}
    return [value if isinstance(value, dict) else nothing for value in values]


def _are_fields(objects: list[Record], columns_so_far: int) -> bool:
    """An object whose keys are ids, such as a post's pictures, stays in one cell."""
    keys = len(set(chain.from_iterable(objects)))
    is_dense = keys <= _FEW_FIELDS or sum(map(len, objects)) > keys * len(objects) / 10
    return keys > 0 and is_dense and columns_so_far + keys <= 0.8 * limits.MAX_COLUMNS


def _texts(values: list[Any], kinds: set[type]) -> Any:
    if kinds in ({str}, {int}):
        try:
            return pa.array(values).cast(pa.large_string())
        except (UnicodeEncodeError, OverflowError):
            pass  # half an emoji, or a number beyond 64 bits
    return pa.array(map(cell_text, values), pa.large_string())


def _check_depth(name: str, values: list[Any], depth: int) -> None:
    while inner := [value for value in values if isinstance(value, list | dict)]:
        if (depth := depth + 1) > limits.MAX_NESTING:
            raise limits.too_deep(name)
        values = [*chain.from_iterable(v.values() if isinstance(v, dict) else v for v in inner)]


def _twice(name: str, field: str) -> BabelscopeError:
    return BabelscopeError(
        f"A record of {name} has two fields called {quoted(field)}. Keep one of them."
    )


# Where in one JSON object its records are


def _records_in(name: str, document: Record) -> tuple[list[Any], list[str]]:
    """The records, and a note if they are only a part of the document."""
    lists = dict(_lists_in(document))
    records = [path for path, found in lists.items() if isinstance(found[0], dict)]
    with_text = [path for path in records if BARE_TEXT_NAMES & set(map(bare, lists[path][0]))]
    named = [p for p in lists if _is_list_name(p) and isinstance(lists[p][0], dict | str)]
    strings = [path for path in named if path not in records]
    own_texts = [
        key
        for key, value in document.items()
        if bare(key) in BARE_TEXT_NAMES and not isinstance(value, dict | list)
    ]

    def notes(read: list[str]) -> list[str]:
        others = [path for path in (*own_texts, *lists) if path not in read]
        return [
            f"Read the records under {listed(read)}{f', not {listed(others)}' if others else ''}."
        ]

    # A web service's `"message": "success"` is about the request.
    is_reply = with_text and set(map(bare, own_texts)) <= {"message", "msg"}
    if own_texts and not (named or is_reply):
        return [document], [
            f"Read one record, not those under {listed(with_text)}."
        ] if with_text else []
    if records and (with_text or not strings):
        familiar = [path for path in records if count_familiar(lists[path][0])]
        paths = with_text or [path for path in named if path in records] or familiar or records
        if len(paths) > 1:
            raise BabelscopeError(
                f"{name} has records under {listed(paths)}. Save each list as a file of its own."
            )
        return lists[paths[0]], notes(paths)
    if whole := _pandas_records(name, document):
        return whole, []
    if strings:
        columns = {p: found for p, found in lists.items() if len(found) == len(lists[strings[0]])}
        return _pandas_records(name, columns), notes(list(columns))
    return [document], []


def _lists_in(document: Record, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Exports and web services wrap their records, as in `{"data": {"messages": […]}}`."""
    for key, value in document.items():
        if isinstance(value, list) and value:
            yield prefix + key, value
        elif isinstance(value, dict) and not prefix:
            yield from _lists_in(value, f"{key}.")


def _is_list_name(path: str) -> bool:
    return bare(path.rpartition(".")[2]) in _LIST_NAMES


def _pandas_records(name: str, document: Record) -> list[Any]:
    """The layouts that pandas calls split, columns and index. Empty for any other."""
    parts = document.values()
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        with reading(name, "table of columns and data"):
            headers = list(map(str, document["columns"]))
            return [dict(zip(headers, row, strict=True)) for row in document["data"]]
    if all(isinstance(p, list) or (isinstance(p, dict) and "".join(p).isdigit()) for p in parts):
        rows: dict[str, dict[str, object]] = {}
        for header, cells in document.items():
            limits.check_shape(name, rows=len(cells))
            for at, value in cells.items() if isinstance(cells, dict) else enumerate(cells):
                rows.setdefault(str(at), {})[header] = value
        return list(rows.values())
    is_wrapper = count_familiar(document) or any(map(_is_list_name, document))
    if len(parts) > 1 and all(isinstance(part, dict) for part in parts) and not is_wrapper:
        return [{"key": key} | record for key, record in document.items()]
    return []


# Parquet


def read_parquet(source: Source) -> Table:
    import pyarrow.parquet

    name = source.name
    with reading(name, "Parquet file"):
        file = pyarrow.parquet.ParquetFile(io.BytesIO(source.content))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        parts = [group.column(at) for group in groups for at in range(group.num_columns)]
        sizes = [part.total_uncompressed_size for part in parts]
        values = sum(part.num_values for part in parts)
        limits.check_shape(name, file.metadata.num_rows, file.metadata.num_columns, values)
        limits.check_unpacked_size(name, sum(sizes))
        # Those sizes count a repeated value once, so measure while reading, in small batches.
        batches, size = [], 0
        for batch in file.iter_batches(1024, use_threads=False):
            batches.append(batch)
            limits.check_unpacked_size(name, size := size + batch.nbytes)
        table = pa.Table.from_batches(batches, file.schema_arrow)
        while any(map(pa.types.is_struct, table.schema.types)):
            table = table.flatten()
        columns = dict(zip(table.column_names, map(_arrow_texts, table.columns), strict=True))
        frame: pd.DataFrame = pa.table(columns).to_pandas()
    return Table(frame, nested={f.name: 0 for f in table.schema if pa.types.is_nested(f.type)})


def _arrow_texts(column: Any) -> Any:
    if column.type in (pa.string(), pa.large_string()) or pa.types.is_integer(column.type):
        column.validate(full=True)
        return column.cast(pa.large_string()).fill_null("")
    return pa.array(map(cell_text, column.to_pylist()), pa.large_string())
