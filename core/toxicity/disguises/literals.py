"""Addresses, handles, numbers and codes, which mean just what they say."""

import regex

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
