"""Emoji that stand for abuse, put into English words. The model carries those across languages."""

from collections.abc import Iterator

import regex

from .reading import Disguise, Edit

_NAMES = {
    "💩": "piece of shit",
    "🤡": "stupid clown",
    "🐷🐖🐽": "filthy pig",
    "🐒🐵🦍🦧": "dirty ape",
    "🐀": "filthy rat",
    "🐄🐮": "fat cow",
    "🗑🚮": "piece of trash",
    "🪳": "filthy cockroach",
}
_NAME_OF = {picture: name for pictures, name in _NAMES.items() for picture in pictures}
_YOU_ARE = (
    r"(?:you|u)(?: are| r|['’]?re| look like)|ur|tu es|t['’]es|vous êtes|espèce de|(?:você|vc) é|és"
    r"|seu|(?:je|jij) bent|sei|siete|ты|вы|eres|sos|du bist|ihr seid|jesteś|sen|[أا]نتِ?|يا|तुम|तू"
    r"|너는|넌"
)
_SUCH_A = (
    "an?|such|just|one|big|total|complete|fucking|real|une?|qu['’]une?|vraie?|gros(?:se)?|uma?|een"
    "|echt|una|uno|proprio|просто|eine?|so|bir|एक"
)
_YOU_ARE_UNSPACED = "你(?:就|真)?是(?:一?[个头只坨])?|你这个|お前は|あんたは|(?:มึง|แก)(?:มัน|คือ|เป็น)"
_TONE = r"[\ufe0f\p{Emoji_Modifier}]?"
# A pig is only a pig until somebody is called one.
_CALLED = regex.compile(
    rf"(?:\b(?:{_YOU_ARE})(?: (?:{_SUCH_A})){{0,3}}|{_YOU_ARE_UNSPACED}) ?"
    rf"\K([{''.join(_NAME_OF)}]){_TONE}(?:\1{_TONE})*+",
    regex.IGNORECASE,
)
_FINGER = regex.compile(rf"(?:🖕{_TONE})(?: ?🖕{_TONE})*+|[╭┌]∩[╮┐]")
_WEAPON = regex.compile(rf"(?<=\b(?:will|['’]ll|gonna|going to) )[🔪🗡🔫]{_TONE}(?= (?:you|u)\b)")
_ANY = regex.compile(f"[🖕∩🔪🗡🔫{''.join(_NAME_OF)}]")


def abusive_emoji(text: str) -> Iterator[Edit]:
    if _ANY.search(text):
        yield from (_in_words(found, "fuck you") for found in _FINGER.finditer(text))
        yield from (_in_words(found, "kill") for found in _WEAPON.finditer(text))
        yield from (_in_words(found, _NAME_OF[found[1]]) for found in _CALLED.finditer(text))


def _in_words(found: regex.Match[str], words: str) -> Edit:
    start, end = found.span()
    before = " " * bool(found.string[start - 1 : start].strip())
    after = " " * found.string[end : end + 1].isalnum()
    return Edit(start, end, before + words + after, Disguise.EMOJI)
