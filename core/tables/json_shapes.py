"""Where in a JSON document its records are."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from ..errors import BabelscopeError
from ..wording import listed
from . import limits
from .columns import TEXT_NAMES, bare, count_familiar

_TEXT_NAMES = set(map(bare, TEXT_NAMES))
_LIST_NAMES = _TEXT_NAMES | {"data", "results", "items", "records", "rows"}
_STATUS_NAMES = {"message", "msg"}


def records_in(name: str, document: Any) -> tuple[Sequence[object], list[str]]:
    """The records, and a note if they are only a part of the document."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document], []
    lists = dict(_lists_in(document))
    records = {path: found for path, found in lists.items() if isinstance(found[0], dict)}
    with_text = [path for path, found in records.items() if _TEXT_NAMES & set(map(bare, found[0]))]
    named = [
        p for p, found in lists.items() if _is_list_name(p) and isinstance(found[0], dict | str)
    ]
    own_texts = [
        key
        for key, value in document.items()
        if bare(key) in _TEXT_NAMES and not isinstance(value, dict | list)
    ]
    # A web service's `"message": "success"` is about the request.
    is_reply = with_text and set(map(bare, own_texts)) <= _STATUS_NAMES
    if own_texts and not (named or is_reply):
        return [document], [
            f"Read one record, not those under {listed(with_text)}."
        ] if with_text else []

    strings = [path for path in named if path not in records]
    if records and (with_text or not strings):
        familiar = [path for path, found in records.items() if count_familiar(found[0])]
        paths = with_text or [path for path in named if path in records] or familiar or [*records]
        if len(paths) > 1:
            raise BabelscopeError(
                f"{name} has records under {listed(paths)}. Save each list as a file of its own."
            )
        return records[paths[0]], [_note(paths, [*own_texts, *records, *strings])]
    if whole := _from_split(name, document) or _from_columns(document):
        return whole, []
    if _are_keyed(document):
        return [{"key": key} | record for key, record in document.items()], []
    if strings:
        columns = {p: found for p, found in lists.items() if len(found) == len(lists[strings[0]])}
        return _from_columns(columns), [_note([*columns], [*own_texts, *lists])]
    return [document], []


def _lists_in(document: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Exports and web services wrap their records, as in `{"data": {"messages": […]}}`."""
    for key, value in document.items():
        if isinstance(value, list) and value:
            yield prefix + key, value
        elif isinstance(value, dict) and not prefix:
            yield from _lists_in(value, f"{key}.")


def _is_list_name(path: str) -> bool:
    return bare(path.rpartition(".")[2]) in _LIST_NAMES


def _note(read: list[str], found: list[str]) -> str:
    others = [path for path in found if path not in read]
    but = f", not {listed(others)}" if others else ""
    return f"Read the records under {listed(read)}{but}."


def _from_split(name: str, document: Mapping[str, Any]) -> list[dict[str, object]]:
    """For `{"columns": ["text"], "data": [["a"], ["b"]]}`."""
    headers, rows = document.get("columns"), document.get("data")
    if not (isinstance(headers, list) and isinstance(rows, list)):
        return []
    try:
        return [dict(zip(map(str, headers), row, strict=True)) for row in rows]
    except (TypeError, ValueError) as error:
        raise BabelscopeError(
            f"A row of {name} does not have one value for each of its columns. Mend that row."
        ) from error


def _from_columns(document: Mapping[str, object]) -> list[dict[str, object]]:
    """For `{"text": ["a", "b"]}`, and for `{"text": {"0": "a", "1": "b"}}` as pandas writes."""
    records: dict[str, dict[str, object]] = {}
    for header, column in document.items():
        if isinstance(column, list):
            cells = zip(map(str, range(len(column))), column, strict=True)
        elif isinstance(column, dict) and all(map(str.isdigit, column)):
            cells = zip(column, column.values(), strict=True)
        else:
            return []
        for at, value in islice(cells, limits.MAX_ROWS + 1):
            records.setdefault(at, {})[header] = value
    return list(records.values())


def _are_keyed(document: Mapping[str, object]) -> bool:
    """For `{"m1": {"text": "a"}, "m2": {"text": "b"}}`, and not `{"meta": {…}, "data": {…}}`."""
    are_records = all(isinstance(record, dict) for record in document.values())
    is_wrapper = count_familiar(document) or any(map(_is_list_name, document))
    return len(document) > 1 and are_records and not is_wrapper
