"""Language codes, names and families. A code is ISO 639-1 where there is one, else ISO 639-3."""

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

OTHER = "Other"
"""The family of a language that is in none of these."""
# Indo-European is split into its branches.
_FAMILIES = {
    "Germanic": "af ang da de en fo fy gsw is lb nb nds nl nn no sv swg yi",
    "Romance": "ast ca co es fr gl it la oc pms pt rm ro sc",
    "Slavic": "be bg bs cs csb dsb hr hsb mk orv pl ru sh sk sl sr uk",
    "Baltic": "lt lv",
    "Celtic": "br cy ga gd gv kw",
    "Hellenic": "el",
    "Albanian": "sq",
    "Armenian": "hy",
    "Indo-Aryan": "as awa bn dv gu hi mr ne or pa sa sd si ur",
    "Iranian": "ckb fa ku ps tg",
    "Uralic": "chm et fi hu",
    "Turkic": "az ba kk ky tk tr tt ug uz",
    "Mongolic": "mn",
    "Afroasiatic": "am ar arq arz ber ha he kab mey mt om shi so ti",
    "Niger–Congo": "bem ee ff ig lg nd nso ny rw sn ss st sw tn ts ve wo xh yo zu",
    "Dravidian": "kn ml ta te",
    "Sino-Tibetan": "bo dz my wuu yue zh",
    "Japonic": "ja",
    "Koreanic": "ko",
    "Kra–Dai": "lo th",
    "Hmong–Mien": "hmn",
    "Austroasiatic": "km vi",
    "Austronesian": "ceb ch dtp fj id jv mg mi ms pam sm su tl to ty war",
    "Kartvelian": "ka",
    "Basque": "eu",
    "Creole": "cbk ht max",
    "Constructed": "eo ia ie io lfn nov tzl",
}
_FAMILY_OF = {code: family for family, codes in _FAMILIES.items() for code in codes.split()}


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


def family_of(code: str) -> str:
    return _FAMILY_OF.get(code, OTHER)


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
