"""Russian and Hindi in Latin letters, as people type them in chat, where no two spell alike."""

import unicodedata
from random import Random

import regex
from anyascii import anyascii

# Where people's spellings differ from anyascii's. One that is listed twice is drawn twice as often.
_SPELLINGS = {
    **{"х": "h h x kh", "й": "y i j", "я": "ya ya ia ja", "ю": "yu u ju", "ё": "e yo", "ы": "y i"},
    **{"ж": "zh zh j", "ц": "c ts", "ч": "ch ch 4", "ш": "sh sh w", "щ": "sh sch", "у": "u u u y"},
    **{"ь": "", "ъ": ""},
    **{"आ": "aa a", "ा": "a a aa", "ई": "i ee", "ी": "i i ee", "ऊ": "u oo", "ू": "u oo", "ृ": "ri"},
    **{"च": "ch", "छ": "ch chh", "श": "sh", "ष": "sh", "व": "v w", "फ": "f ph", "ज़": "z j"},
    **{"ड़": "d d r", "ढ़": "dh", "ज्ञ": "gy", "़": "", "।": "."},
    **{"ं": "n", "ँ": "n", "ें": "e en ein", "ीं": "i in een", "ों": "o on", "ूँ": "u un oon"},
}
_LETTER = regex.compile("|".join([*sorted(_SPELLINGS, key=len, reverse=True), r"\p{Devanagari}"]))
_OTHER_LETTERS = regex.compile(r"(?V1)[[\p{Latin}\p{Cyrillic}]--\p{ASCII}]+")
_CONSONANT, _VOWEL = "[क-ह]़?+", "[aअ-औा-ौ]"
_BARE_CONSONANT = regex.compile(rf"{_CONSONANT}(?=[अ-हँं])|\b{_CONSONANT}\b")
_SILENT = regex.compile(rf"(?r)(?<={_VOWEL}[ँं]?{_CONSONANT})a(?={_CONSONANT}{_VOWEL})")


def romanised(text: str, random: Random) -> str:
    """Latin letters lose their accents too. Other scripts stay as they are."""
    text = _with_inherent_vowels(unicodedata.normalize("NFC", text.lower()))
    habits = {letter: random.choice(ways.split(" ")) for letter, ways in _SPELLINGS.items()}
    text = _LETTER.sub(lambda found: habits.get(found[0], anyascii(found[0])), text)
    return _OTHER_LETTERS.sub(lambda run: anyascii(run[0]), text)


def _with_inherent_vowels(text: str) -> str:
    """Devanagari leaves out the short a. It is silent at a word's end, and between syllables."""
    text, dropped = _BARE_CONSONANT.sub(r"\g<0>a", text), 1
    while dropped:  # from the right, as each one that goes may keep the one before it
        text, dropped = _SILENT.subn("", text, count=1)
    return text
