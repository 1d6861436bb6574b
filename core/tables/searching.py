"""Finding words in many texts, whatever their case and accents."""

import pandas as pd


class Searchable:
    def __init__(self, texts: "pd.Series[str]") -> None:
        self._folded = _folded(texts)

    def holding(self, words: str) -> "pd.Series[bool]":
        """Which texts hold these words. All of them hold no words."""
        [wanted] = _folded(pd.Series([words.strip()]))
        return self._folded.str.contains(wanted, regex=False)


def _folded(texts: "pd.Series[str]") -> "pd.Series[str]":
    """Recomposed at the end, or 나 would be part of 날. The offline map's `fold` does the same."""
    bare = texts.str.normalize("NFKD").str.replace("[\u0300-\u036f]", "", regex=True)
    return bare.str.casefold().str.replace("ı", "i").str.normalize("NFC")
