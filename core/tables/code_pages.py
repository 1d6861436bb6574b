"""Guessing the code page of text that is not Unicode.

charset-normalizer tells scripts apart well, but reads short French or German as Central European
or Chinese, and short Russian as shouted nonsense. So alphabets are judged first: Latin ones by
whether their words could be spelled that way, the others by how common their letters are.
"""

import re
from collections import Counter
from itertools import chain

import charset_normalizer

CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "mac_roman": "Mac Western",
    "cp850": "DOS Western",
    "cp1251": "Cyrillic",
    "koi8_r": "Cyrillic",
    "cp866": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "gb18030": "Chinese",
    "big5": "Chinese",
    "cp932": "Japanese",
    "euc_jp": "Japanese",
    "cp949": "Korean",
}
# The accented letters of each language, by code page, with the commonest first. cp1252 comes twice
# so that its rarer languages do not win ties against Croatian or Turkish.
_WESTERN = ("àâæçéèêëîïôœùûü", "äöüß", "áéíñóúüºª", "àáâãçéêíóôú", "àèéìòù", "åäæéöø", "éèëïóö")
_ICELANDIC, _ESTONIAN = "áæðéíóöøúýþ", "äõöüšž"
_ALPHABETS = (
    ("cp1252", _WESTERN),
    ("cp1250", ("ąćęłńóśźż", "áäčďéěíľňóôřšťúůýž", "áéíóöőúüű", "ăâîşţ", "čćđšž", "äöüß")),
    ("cp1254", ("âçğıİîöşûü",)),
    ("cp1252", (*_WESTERN, _ICELANDIC, _ESTONIAN)),
    ("cp1257", ("ąčęėįšųūž", "āčēģīķļņšūž", _ESTONIAN)),
    ("mac_roman", _WESTERN),
    ("cp850", _WESTERN),
)
# Where these letters never stand. Icelandic ð is the byte of Turkish ğ, Baltic š and Croatian đ.
_MISPLACED = re.compile(r"(?<![aáeéiíoóuúyýæöørfg])ð|(?<![aeıioöuü])ğ|.þ")
# About 7 letters in 10 of real text, and far fewer of text in a wrong code page.
_COMMON_LETTERS = {
    "cp1251": "оеаинтсрвлкмі",
    "cp1253": "αάοόιίεέτσςνηυ",
    "cp1255": "יוהלארתמבשנ",
    "cp1256": "اليمونهرتبأ",
    "cp874": "านรอกเงม่ยลว้ัีด",
    "koi8_r": "оеаинтсрвлкм",
    "cp866": "оеаинтсрвлкм",
}
_WORD = re.compile(r"(?:[A-Za-z]|[^\x00-\x7f\xa0’´–—…])+")
_AROUND_WORDS = "«»“”„‘¿¡€£°²§©®™•·×"
_MIN_SPELLABLE = 0.75
_MIN_COMMON = 0.55
_HEAD_START = 0.1  # for cp1251, which is met far more often than the others


def guess_code_page(sample: bytes) -> str | None:
    latin, spellable = _likeliest_latin(sample)
    if spellable >= _MIN_SPELLABLE:
        return latin
    common = {page: _common_share(sample, page) for page in _COMMON_LETTERS}
    common["cp1251"] += _HEAD_START
    if common[other := max(common, key=common.__getitem__)] >= _MIN_COMMON:
        return other
    best = charset_normalizer.from_bytes(sample, cp_isolation=list(CODE_PAGES)).best()
    if best and best.encoding not in dict(_ALPHABETS):
        return best.encoding
    return latin if spellable > 0 or best else None


def _likeliest_latin(sample: bytes) -> tuple[str, float]:
    """The code page that spells the most words, and their share.

    Plain Western European wins a tie. Failing that, the page in which one language spells most.
    """
    fits = []
    for page, alphabets in _ALPHABETS:
        in_any, in_one = _spellable_shares(sample, page, alphabets)
        fits.append((page, in_any, (page, alphabets) == _ALPHABETS[0], in_one))
    return max(fits, key=lambda fit: fit[1:])[:2]


def _spellable_shares(sample: bytes, page: str, alphabets: tuple[str, ...]) -> tuple[float, float]:
    """Of the words, those that any of the alphabets spells, and those that the best one does."""
    words = _words_beyond_ascii(sample, page)
    if not words:
        return (0, 0) if words is None else (1, 1)
    spellers = [_spellers(word.strip(_AROUND_WORDS), alphabets) for word in words]
    by_alphabet = Counter(chain.from_iterable(spellers))
    return sum(map(bool, spellers)) / len(words), max([0, *by_alphabet.values()]) / len(words)


def _common_share(sample: bytes, page: str) -> float:
    words = _words_beyond_ascii(sample, page) or []
    # Latin letters with accents, or two bytes of Chinese, come out as wOrDs like tHis.
    letters = "".join(word for word in words if word[1:] == word[1:].lower() or word.isupper())
    return sum(map(letters.lower().count, _COMMON_LETTERS[page])) / max(1, sum(map(len, words)))


def _words_beyond_ascii(sample: bytes, page: str) -> list[str] | None:
    """None if the code page lacks one of the bytes."""
    try:
        return [word for word in _WORD.findall(sample.decode(page)) if not word.isascii()]
    except UnicodeDecodeError:
        return None


def _spellers(word: str, alphabets: tuple[str, ...]) -> list[str]:
    """The alphabets that could spell a word."""
    word = word.replace("õe", "oe").replace("ÕE", "OE")  # Portuguese has õ only there
    accented = [letter for letter in word if not letter.isascii()]
    if len(accented) == len(word) > 1:  # another script, in disguise
        return []
    if _MISPLACED.search(word.lower()):
        return []
    if not word.isupper() and any(letter.isupper() for letter in word[1:] if letter in accented):
        return []
    return [letters for letters in alphabets if set(accented) <= {*letters, *letters.upper()}]
