"""JSON and JSON Lines, told apart by their content: many a `.json` file holds JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from ..errors import BabelscopeError
from . import limits
from .decoding import Text
from .json_shapes import records_in
from .records import chunks_of_records, twice
from .source import damaged
from .table import Chunks, noted

JSON_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"[^"\n]*"\s*[,\]]')
_NEXT_RECORD = re.compile(r"\}\s*,\s*\{")


class _TypedFloat(float):
    """Remembers that it was 1.10, and not 1.1."""

    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


class _RepeatedKeyError(Exception):
    pass


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return fields


_DECODER = json.JSONDecoder(parse_float=_TypedFloat, object_pairs_hook=_object)


def json_reader(text: Text) -> Callable[[], Chunks]:
    if _is_line_by_line(text):
        return lambda: chunks_of_records(text.name, _line_records(text))
    _check_document_size(text)
    records, notes = records_in(text.name, _parse(text.name, text.opened().read(), 1))
    limits.check_rows(text.name, len(records))
    return lambda: noted(notes, chunks_of_records(text.name, records))


def _is_line_by_line(text: Text) -> bool:
    top = list(islice(filter(str.strip, text.pieces()), 2))
    if len(top) < 2 or len(top[0]) > limits.MAX_LINE_CHARACTERS:
        return False
    try:
        json.loads(top[0])
    except (ValueError, RecursionError):
        return False
    return True


def _line_records(text: Text) -> Iterator[object]:
    for number, line in enumerate(text.lines(), 1):
        # Files joined with `cat` keep their byte order marks.
        if line := line.lstrip("\ufeff").rstrip():
            yield _parse(text.name, line, number)


def _check_document_size(text: Text) -> None:
    """Counts before parsing, as a value takes far more memory than its text."""
    file, records, values = text.opened(), 0, 0
    while block := file.read(2**18):
        records += len(_NEXT_RECORD.findall(block))
        values += sum(map(block.count, ",[{"))
        limits.check_rows(text.name, records)
        limits.check_cells(text.name, values)


def _parse(name: str, text: str, first_line: int) -> object:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise BabelscopeError(
            f"Line {first_line + error.lineno - 1:,} of {name} is not valid JSON "
            f"({error.msg.removesuffix(' at')} at character {error.colno:,}). Mend it there."
        ) from error
    except _RepeatedKeyError as error:
        raise twice(f"A record of {name}", error.args[0]) from error
    except RecursionError as error:
        raise limits.too_deep(name) from error
    except ValueError as error:
        raise damaged(name, "JSON file", error) from error
