"""OPUS zips in Moses layout: one file for each side, with lines paired by number."""

import re
from collections.abc import Iterator

import pandas as pd

from ..errors import BabelscopeError
from ..languages import find_language
from ..tables import limits
from ..tables.archives import member, opened_zip
from ..tables.decoding import Text, decode
from ..tables.source import Source
from ..tables.table import batched
from .aligned import Aligned

_SIDE = re.compile(r"(?:.*/)?[^/]+\.(\w+)-(\w+)\.(?P<language>\1|\2)")
_TALK_URL = r"https?://(?:www\.)?ted\.com/talks/\S*"
_TALK_HEADER_LINES = 5  # URL, description, keywords, id, title


def moses_sides(names: list[str]) -> dict[str, str]:
    """The language of each member that is a side, such as `Books.en-fr.en` or `train.en`."""
    opus = {name: match["language"] for name in names if (match := _SIDE.fullmatch(name))}
    plain = {name: ending for name in names if len(ending := name.rpartition(".")[2]) == 2}
    return {name: code for name, end in (opus or plain).items() if (code := find_language(end))}


def read_moses(source: Source, sides: dict[str, str]) -> Aligned:
    if len(sides) < 2 or len(set(sides.values())) < len(sides):
        raise BabelscopeError(
            f"{source.name} is not an OPUS zip in Moses layout. It needs one file for each "
            "language, named like Books.en-fr.en and Books.en-fr.fr."
        )
    with opened_zip(source) as archive:
        limits.check_members(source.name, list(map(archive.getinfo, sides)))
        texts = {code: decode(member(source, archive, name)) for name, code in sides.items()}
    columns = {code: _column(text) for code, text in texts.items()}
    # Blank lines at the end of a side are no sentences, unless the other side goes on.
    longest = max(int(column.index[column != ""].max() + 1) for column in columns.values())
    if any(len(column) < longest for column in columns.values()):
        counts = " and ".join(f"{len(column):,} in {code}" for code, column in columns.items())
        raise BabelscopeError(
            f"The sides of {source.name} differ in length ({counts}). "
            "Give each line its translation."
        )
    frame = pd.DataFrame({code: column[:longest] for code, column in columns.items()})
    notes = dict.fromkeys(note for text in texts.values() for note in text.notes)
    return Aligned(frame, tuple(notes)).without(
        _talk_headers(frame), "of TED metadata (URL, description, keywords, id and title)"
    )


def _column(text: Text) -> "pd.Series[str]":
    def sentences() -> Iterator[str]:
        for number, line in enumerate(text.lines(), 1):
            limits.check_cell_length(f"Line {number:,} of {text.name}", len(line))
            yield line.strip()

    parts = [pd.Series(batch, dtype=str) for batch in batched(sentences(), len)]
    if not any((part != "").any() for part in parts):
        raise BabelscopeError(f"There is nothing in {text.name}. Give each side its sentences.")
    return pd.concat(parts, ignore_index=True)


def _talk_headers(frame: pd.DataFrame) -> "pd.Series[bool]":
    opens_talk = frame.apply(lambda side: side.str.fullmatch(_TALK_URL)).any(axis="columns")
    in_header: pd.Series[bool] = opens_talk.rolling(_TALK_HEADER_LINES, min_periods=1).max() > 0
    return in_header
