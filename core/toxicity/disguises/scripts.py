"""What the steps need to know about writing systems."""

import unicodedata
from functools import cache

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""Scripts that put no spaces between words, for use in a character class."""
ALPHABETS = ("LATIN", "CYRILLIC", "GREEK")
"""The scripts whose letters pass for each other's."""

_UNSPACED = regex.compile(f"[{UNSPACED}]")
_ACCENTS = regex.compile("[\u0300-\u036f]")


def is_unspaced(text: str) -> bool:
    return _UNSPACED.search(text) is not None


@cache
def script_of(character: str) -> str:
    """Empty for anything but a letter."""
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""


def folded(text: str) -> str:
    """In lower case, and of the same length, which Turkish İ would otherwise change."""
    return text.replace("İ", "i").lower()


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
