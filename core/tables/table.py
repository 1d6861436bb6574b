"""Tables, and the chunks in which every reader gives them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from ..errors import BabelscopeError

Item = TypeVar("Item")

CHUNK_ROWS = 1000
_CHUNK_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """Every cell is a string, as typed. An empty cell is an empty string."""
    notes: tuple[str, ...] = ()
    """What was dropped or guessed on the way, in sentences for the user."""


Chunks = Iterator[Table]
"""One pass over a file. A chunk may lack columns that are empty in it. The last has no rows, but
every column and the notes, which are only known by then."""


def closing_chunk(columns: Iterable[str], notes: Iterable[str] = ()) -> Table:
    return Table(pd.DataFrame(columns=list(columns), dtype=str), tuple(notes))


def noted(notes: Iterable[str], chunks: Chunks) -> Chunks:
    """These chunks, with the notes of an earlier stage of reading."""
    for chunk in chunks:
        yield chunk if len(chunk.frame) else Table(chunk.frame, (*notes, *chunk.notes))


def batched(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += characters(item)
        if len(batch) == CHUNK_ROWS or size > _CHUNK_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def empty(name: str) -> BabelscopeError:
    return BabelscopeError(f"There is nothing in {name}. Give a file with at least one row.")
