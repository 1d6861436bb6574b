"""Finding words in many texts, whatever their order, case, accents and apostrophes."""

import pandas as pd


class Searchable:
    def __init__(self, texts: "pd.Series[str]") -> None:
        self._folded = _folded(texts)

    def holding(self, words: str) -> "pd.Series[bool]":
        """Which texts hold all of these words, in any order. All of them hold no words."""
        found = pd.Series(True, self._folded.index)
        for word in _folded(pd.Series([words]))[0].split():
            found &= self._folded.str.contains(word, regex=False)
        return found


def _folded(texts: "pd.Series[str]") -> "pd.Series[str]":
    """Recomposed at the end, or 나 would be part of 날. The offline map's `fold` does the same."""
    texts = texts.str.replace("[’‘ʼ`´]", "'", regex=True)
    bare = texts.str.normalize("NFKD").str.replace("[\u0300-\u036f]", "", regex=True)
    return bare.str.casefold().str.replace("ı", "i").str.normalize("NFC")
