"""From bytes to text, in whichever encoding they were saved."""

import codecs
import re
from contextlib import suppress

from ...errors import BabelscopeError
from .code_pages import CODE_PAGES, guess_code_page

_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
    codecs.BOM_UTF8: "UTF-8",
}
_SAMPLE_BYTES = 4096


def decode(name: str, content: bytes) -> tuple[str, tuple[str, ...]]:
    """The text, and a note if its encoding was a guess."""
    encoding = _unicode_encoding(content)
    try:
        text = content.decode(encoding or "UTF-8").lstrip("\ufeff")
    except UnicodeDecodeError as error:
        if encoding or _mostly_utf8(content):
            line = content[: error.start].decode(error.encoding, "replace").count("\n") + 1
            raise BabelscopeError(
                f"Line {line:,} of {name} is not {encoding or 'UTF-8'} like the rest. "
                "Mend that line, or save the file again as UTF-8."
            ) from error
    else:
        return text, ()
    if b"\0" not in content and (page := guess_code_page(content)):
        with suppress(UnicodeDecodeError):
            return content.decode(page), (
                f"Read as {CODE_PAGES[page]} text ({page}). "
                "If letters look wrong, save the file as UTF-8.",
            )
    raise BabelscopeError(
        f"{name} is not text in an encoding we know. Save it as UTF-8 CSV or as Excel .xlsx."
    )


def _unicode_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    # Without its mark, UTF-16 shows in the zero byte beside each space, digit and line end.
    sample = content[:_SAMPLE_BYTES]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if len(content) % 2 == 0 and abs(even - odd) > max(2, len(sample) / 40, min(even, odd)):
        return "UTF-16-LE" if odd > even else "UTF-16-BE"
    return None


def _mostly_utf8(content: bytes) -> bool:
    """One stray byte must not turn a whole UTF-8 file into another alphabet."""
    text = content[:1_000_000].decode("utf-8", "replace")
    broken = text.count("\ufffd")
    return len(re.findall(r"[^\x00-\x7f\ufffd]", text)) > 2 * broken or broken == 0
