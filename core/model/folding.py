"""Folding away how a message was typed: its case and its final punctuation.

A detector that never sees these cannot learn them as signs of rudeness, and capitals, which the
tokenizer breaks into single letters, stay readable. Every character that is kept keeps its place.
"""

from tokenizers import Regex, normalizers

_STOPS = r"\s.!?…,;。！？，؟،।"
FOLDING = normalizers.Sequence(
    [
        normalizers.Replace("İ", "i"),  # the one letter whose lower case is longer
        normalizers.Lowercase(),
        normalizers.Replace(Regex(rf"(?<=[^{_STOPS}])[{_STOPS}]+\z"), ""),
    ]
)


def folded(text: str) -> str:
    # A lone surrogate, as left by a cut emoji, cannot be passed to the normaliser.
    return str(FOLDING.normalize_str(text.encode(errors="replace").decode()))
