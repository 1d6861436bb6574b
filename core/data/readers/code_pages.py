"""Guessing the code page of text that is not Unicode.

charset-normalizer tells scripts apart well, but reads short French or German as Central European
or Chinese. So Latin code pages are judged first, by whether their words could be spelled that way.
"""

import re

import charset_normalizer

CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1254": "Turkish",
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
# The accented letters of each language, with the commonest code page first: it wins a tie.
_WESTERN = ("àâæçéèêëîïôœùûü", "äöüß", "áéíñóúüºª", "àáâãçéêíóôõú", "àèéìòù", "åäæéöø", "éèëïóö")
_ALPHABETS = {
    "cp1252": _WESTERN,
    "cp1250": ("ąćęłńóśźż", "áäčďéěíľňóôřšťúůýž", "áéíóöőúüű", "ăâîşţ", "čćđšž", "äöüß"),
    "cp1254": ("âçğıİîöşûü",),
    "mac_roman": _WESTERN,
    "cp850": _WESTERN,
}
_WORD = re.compile(r"(?:[A-Za-z]|[^\x00-\x7f\xa0’´–—…])+")
_AROUND_WORDS = "«»“”„‘¿¡€£°²§©®™•·×"
_SAMPLE_LINES = 500
_MIN_SPELLABLE = 0.75


def guess_code_page(content: bytes) -> str | None:
    telling = [line for line in content.splitlines() if not line.isascii()]
    sample = b"\n".join(telling[:: len(telling) // _SAMPLE_LINES + 1])
    shares = {page: _spellable_share(sample, page) for page in _ALPHABETS}
    latin = max(shares, key=shares.__getitem__)
    if shares[latin] >= _MIN_SPELLABLE:
        return latin
    best = charset_normalizer.from_bytes(sample, cp_isolation=list(CODE_PAGES)).best()
    if best and best.encoding not in _ALPHABETS:
        return best.encoding
    return latin if shares[latin] > 0 or best else None


def _spellable_share(sample: bytes, page: str) -> float:
    try:
        words = [word for word in _WORD.findall(sample.decode(page)) if not word.isascii()]
    except UnicodeDecodeError:
        return 0
    spellable = [_is_spellable(word.strip(_AROUND_WORDS), _ALPHABETS[page]) for word in words]
    return sum(spellable) / len(words) if words else 1


def _is_spellable(word: str, alphabets: tuple[str, ...]) -> bool:
    accented = [letter for letter in word if not letter.isascii()]
    if len(accented) == len(word) > 1:  # another script, in disguise
        return False
    if not word.isupper() and any(letter.isupper() for letter in word[1:] if letter in accented):
        return False
    return any(set(accented) <= {*alphabet, *alphabet.upper()} for alphabet in alphabets)
