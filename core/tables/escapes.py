"""How text is kept as text in a spreadsheet, and restored. The writers use these too."""

import re

_FORMULA = r"(?!-\d+(?:\.\d+)?(?:[eE][-+]?\d+)?\Z)\s*[=+\-@]"
# Apostrophes that were typed get one more, so that the guard can always be taken off again.
_NEEDS_GUARD = re.compile(rf"'*{_FORMULA}")
_XML_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_XML_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")


def guard_formula(text: str) -> str:
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _NEEDS_GUARD.match(text) else text


def escape_controls(text: str) -> str:
    """Excel's spelling of the characters that XML cannot hold, such as `_x000D_`."""
    return _XML_UNSAFE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescape_controls(text: str) -> str:
    return _XML_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
