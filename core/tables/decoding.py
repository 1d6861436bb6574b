"""From bytes to text, in whichever encoding they were saved. The whole file has a say."""

import codecs
import functools
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TextIO

from ..errors import BabelscopeError
from ..wording import counted
from . import limits
from .code_pages import CODE_PAGES, guess_code_page
from .source import Source, blocks_of

_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32-LE",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
    codecs.BOM_UTF8: "UTF-8",
}
_HEAD_CHARACTERS = 200_000
_EVIDENCE_BYTES = 100_000
_MAX_DAMAGED_SHARE = 0.01  # of the lines; beyond it, the file is in two encodings
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Text:
    """A text file, which is read from its start each time and never held whole."""

    source: Source
    encoding: str
    mark_bytes: int = 0
    line_feeds: int = 0
    carriage_returns: int = 0
    has_quotes: bool = False
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.source.name

    @functools.cached_property
    def head(self) -> str:
        return self.opened().read(_HEAD_CHARACTERS)

    def opened(self, newline: str = "", errors: str = "replace") -> TextIO:
        file = self.source.reader()
        file.seek(self.mark_bytes)
        return io.TextIOWrapper(file, self.encoding, errors, newline)

    def pieces(self, newline: str = "", errors: str = "replace") -> Iterator[str]:
        """Lines with their ends. One that is over the limit comes in several pieces."""
        file = self.opened(newline, errors)
        return iter(functools.partial(file.readline, limits.MAX_LINE_CHARACTERS + 1), "")

    def ended_lines(self, newline: str = "") -> Iterator[str]:
        limits.check_rows(self.name, self.carriage_returns if self._is_mac else self.line_feeds)
        for number, line in enumerate(self.pieces(newline), 1):
            if len(line) > limits.MAX_LINE_CHARACTERS:
                raise BabelscopeError(
                    f"Line {number:,} of {self.name} is longer than "
                    f"{limits.MAX_LINE_CHARACTERS:,} characters. Put each row on a line of its own."
                )
            yield line

    def lines(self) -> Iterator[str]:
        """Unlike `str.splitlines`, this leaves U+2028 and its like inside a message."""
        return (line.rstrip("\r\n") for line in self.ended_lines("" if self._is_mac else "\n"))

    @property
    def _is_mac(self) -> bool:
        # Some Windows programs end a line with two carriage returns and a line feed.
        return self.carriage_returns > 2 * self.line_feeds


def decode(source: Source) -> Text:
    text = _unicode(source)
    surveyed, bad_line = _surveyed(text)
    if bad_line is None:
        return surveyed
    if text.encoding == "UTF-8":
        sound, damaged, evidence = _utf8_evidence(text)
        # Text in a code page is hardly ever valid UTF-8 by chance.
        if not text.mark_bytes and 4 * sound < damaged:
            return _in_code_page(source, evidence)
        if damaged <= _MAX_DAMAGED_SHARE * max(surveyed.line_feeds, surveyed.carriage_returns):
            note = (
                f"Found bytes that are not UTF-8 in {counted(damaged, 'line')}, first in line "
                f"{bad_line:,}, and read them as \ufffd."
            )
            return replace(surveyed, notes=(note,))
    raise _unlike_the_rest(text, bad_line)


def _unicode(source: Source) -> Text:
    head = source.head
    for mark, encoding in _MARKS.items():
        if marks := re.match(b"(?:%b)+" % re.escape(mark), head):
            return Text(source, encoding, marks.end())
    # Without its mark, UTF-16 shows in the zero byte beside each space, digit and line end.
    even, odd = head[::2].count(0), head[1::2].count(0)
    if source.size % 2 == 0 and abs(even - odd) > max(2, len(head) / 40, min(even, odd)):
        return Text(source, "UTF-16-LE" if odd > even else "UTF-16-BE")
    return Text(source, "UTF-8")


def _surveyed(text: Text) -> tuple[Text, int | None]:
    """The text with its counts, and the first line that is not in its encoding."""
    decoder = codecs.getincrementaldecoder(text.encoding)()
    feeds, returns, has_quotes, bad_line, done = 0, 0, False, None, 0
    for block in blocks_of(text.source.reader()):
        done += len(block)
        state = decoder.getstate()
        try:
            piece = decoder.decode(block, final=done == text.source.size)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(text.encoding, "replace")
            bad_line = 1 + (feeds + before.count("\n") or returns + before.count("\r"))
            decoder.setstate(state)
            decoder.errors = "replace"
            piece = decoder.decode(block)
        feeds += piece.count("\n")
        returns += piece.count("\r")
        has_quotes = has_quotes or '"' in piece
    counts = replace(text, line_feeds=feeds, carriage_returns=returns, has_quotes=has_quotes)
    return counts, bad_line


def _utf8_evidence(text: Text) -> tuple[int, int, bytes]:
    """Of the lines beyond ASCII, how many are UTF-8, how many are not, and the first of those."""
    sound, damaged, evidence = 0, 0, bytearray()
    for line in text.pieces(errors="surrogateescape"):
        if line.isascii():
            continue
        if not (stray := _STRAY_BYTE.search(line)):
            sound += 1
            continue
        damaged += 1
        if damaged > limits.MAX_ROWS:
            break
        if len(evidence) < _EVIDENCE_BYTES:
            # A long line is cut at spaces, so as not to split a character of two bytes.
            start = line.rfind(" ", 0, max(0, stray.start() - 200)) + 1
            end = line.find(" ", start + _EVIDENCE_BYTES)
            evidence += line[start : end if end > 0 else None].encode("utf-8", "surrogateescape")
    return sound, damaged, bytes(evidence)


def _in_code_page(source: Source, evidence: bytes) -> Text:
    page = None if b"\0" in source.head else guess_code_page(evidence)
    if page is None:
        raise BabelscopeError(
            f"{source.name} is not text in an encoding we know. "
            "Save it as UTF-8 CSV or as Excel .xlsx."
        )
    note = f"Read as {CODE_PAGES[page]} text ({page}). If letters look wrong, save it as UTF-8."
    text, bad_line = _surveyed(Text(source, page, notes=(note,)))
    if bad_line is not None:
        raise _unlike_the_rest(text, bad_line)
    return text


def _unlike_the_rest(text: Text, line: int) -> BabelscopeError:
    return BabelscopeError(
        f"Line {line:,} of {text.name} is not {text.encoding} like the rest. "
        "Mend that line, or save the file again as UTF-8."
    )
