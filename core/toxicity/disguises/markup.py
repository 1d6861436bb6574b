"""What a message holds besides its words: mentions, links, formatting, emoji and codes."""

from collections.abc import Iterator

import regex

from .reading import Disguise, Edit

_GENERIC = (
    "com|org|net|edu|gov|info|io|co|app|dev|ai|tv|gg|ly|xyz"
    "|txt|pdf|docx?|xlsx?|csv|json|zip|png|jpe?g|gif|mp3|mp4|html?|php|py|js|exe"
)
_COUNTRIES = "ar|at|au|be|br|ca|ch|cn|de|es|eu|fr|in|it|jp|kr|me|mx|nl|pl|pt|ru|th|tr|ua|uk|us"
# Each alternative starts only where a token does, which keeps the search linear.
_LITERAL = regex.compile(
    rf"""(?<![a-z0-9_.+@-])(?:
        (?:[a-z]{{2,8}}://|www\.)\S+
      | [a-z0-9_.+-]++@[\w-]++(?:\.[\w-]{{2,}})+
      | (?:[a-z0-9_-]++\.){{1,5}}(?:{_GENERIC})(?!\w|\.\w{{3}})(?:[./?]\S*)?
      | (?:[a-z0-9-]{{2,}}+\.){{1,2}}(?:{_COUNTRIES})(?!\w|\.\w)(?:/\S*)?
    )
    | (?<![\w@$!*\#])[@\#]\w[\w.]*+
    | (?<![\w.,/-])\d++(?:[ .,/-]\d++){{3,}}+(?!\w)
    | (?<!\S)(?:~?/|[a-z]:\\)\w{{2,}}+[/\\]\S+
    | (?-i:(?<![\w/-])(?=[A-Z/_-]*+\d)(?=[\d/_-]*+[A-Z])[A-Z\d]{{2,}}+(?:[/_-][A-Z\d]++)++(?!\w))
    | (?<![\w-])(?:[a-z\d]{{1,8}}+-){{1,3}}\d{{3,}}+(?![\w-])""",
    regex.VERBOSE | regex.IGNORECASE,
)
_HINT = regex.compile(r"[@#/\\]|\w[._-]\w|\d \d")
_MASK = "\ufffc"


def without_literals(text: str) -> str:
    """The same length, with each literal covered by characters that no step touches."""
    return _LITERAL.sub(lambda found: _MASK * len(found[0]), text) if _HINT.search(text) else text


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
