"""OPUS zips in Moses layout: one file for each side, with lines paired by number."""

import io
import re
import zipfile
import zlib

import pandas as pd

from ..errors import BabelscopeError, first_line
from .aligned import Aligned, split_lines
from .languages import find_language

MAX_UNPACKED_BYTES = 1_000_000_000
_SIDE = re.compile(r"(?:.*/)?[^./][^/]*\.(\w+)-(\w+)\.(?P<language>\1|\2)")
_TALK_URL = r"https?://(?:www\.)?ted\.com/talks/\S*"
_TALK_HEADER_LINES = 5  # URL, description, keywords, id, title


def read_moses(name: str, content: bytes) -> Aligned:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            sides = {
                code: split_lines(archive.read(m)) for code, m in _sides(name, archive).items()
            }
    except (zipfile.BadZipFile, zlib.error, UnicodeDecodeError, RuntimeError, EOFError) as error:
        raise BabelscopeError(
            f"{name} is not a readable zip of UTF-8 text ({first_line(error)}). Download it again."
        ) from error
    if len({len(lines) for lines in sides.values()}) > 1:
        counts = " and ".join(f"{len(lines):,} in {code}" for code, lines in sides.items())
        raise BabelscopeError(
            f"The sides of {name} differ in length ({counts}). Give each line its translation."
        )
    frame = pd.DataFrame(sides, dtype=str)
    return Aligned(frame).without(
        _talk_headers(frame), "of TED metadata (URL, description, keywords, id and title)"
    )


def _sides(name: str, archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    sides = [
        (code, member)
        for member in archive.infolist()
        if (match := _SIDE.fullmatch(member.filename))
        and (code := find_language(match["language"]))
    ]
    if len(sides) != 2 or len(dict(sides)) != 2:
        raise BabelscopeError(
            f"{name} is not an OPUS zip in Moses layout. It needs two files named like "
            "Books.en-fr.en and Books.en-fr.fr."
        )
    if sum(member.file_size for _, member in sides) > MAX_UNPACKED_BYTES:
        raise BabelscopeError(
            f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6:,} MB. Use a part of it."
        )
    return dict(sides)


def _talk_headers(frame: pd.DataFrame) -> "pd.Series[bool]":
    opens_talk = frame.apply(lambda side: side.str.fullmatch(_TALK_URL)).any(axis="columns")
    in_header: pd.Series[bool] = opens_talk.rolling(_TALK_HEADER_LINES, min_periods=1).max() > 0
    return in_header
