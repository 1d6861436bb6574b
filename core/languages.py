"""Language codes and names. A code here is ISO 639-1 where there is one, else ISO 639-3."""

import functools
from typing import Any

import langcodes
from language_data import names

from .errors import BabelscopeError

UNDETERMINED = "und"
ARTICLE_LANGUAGES = ("en", "fr", "pt", "nl", "it", "ru")
ARTICLE_PAIRS = tuple(("en", target) for target in ARTICLE_LANGUAGES[1:])
STARTER_LANGUAGES = (*ARTICLE_LANGUAGES, "es", "de", "pl", "tr", "ar", "hi", "th", "zh", "ja", "ko")
UNSPACED = frozenset({"bo", "ja", "km", "lo", "my", "th", "yue", "zh"})
"""Written without spaces between words."""

Pair = tuple[str, str]
"""The language of the queries, then that of their translations."""


@functools.lru_cache(maxsize=4096)
def find_language(spelling: str) -> str | None:
    """The code for `fr`, `FRA`, `fr-FR`, `fra_Latn`, `French` or `français`; None if it is none."""
    spelling = spelling.strip()
    if not langcodes.tag_is_valid(spelling):
        spelling = _code_of_name(spelling.partition("(")[0]) or UNDETERMINED
    code = langcodes.get(spelling).prefer_macrolanguage().language
    return {"fil": "tl"}.get(code or "", code)


def language_code(spelling: str) -> str:
    if (code := find_language(spelling)) is None:
        raise BabelscopeError(
            f"'{spelling}' is not a language we know. Use a code or a name, such as fr or French."
        )
    return code


@functools.lru_cache(maxsize=4096)
def language_name(code: str) -> str:
    if code == UNDETERMINED or not langcodes.tag_is_valid(code):
        return "Unknown language"
    return langcodes.get(code).display_name()


def parse_pair(spelling: str) -> Pair:
    sides = spelling.split("-")
    if len(sides) != 2:
        raise BabelscopeError(
            f"'{spelling}' is not a language pair. Join two codes with a hyphen, such as en-fr."
        )
    source, target = map(language_code, sides)
    if source == target:
        raise BabelscopeError(f"'{spelling}' names one language twice. Name two, such as en-fr.")
    return source, target


def pair_name(pair: Pair) -> str:
    return " → ".join(map(language_name, pair))


def _code_of_name(name: str) -> str | None:
    """Whole names only: `langcodes.find` would take "Basket" for Basque."""
    trie, key = _names(), names.normalize_name(name)
    return str(names.get_trie_value(trie, key)) if key in trie else None


@functools.cache
def _names() -> Any:
    return names.load_trie(names.data_filename("trie/und/name_to_language.marisa"))
