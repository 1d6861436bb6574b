"""How rare whole words are. A tokenizer's vocabulary cannot tell a rare word from a slip.

The lists hold checksums, and `python -m babelscope.core.training.words` makes them.
"""

import math
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

FILE = Path(__file__).with_name("words.npz")
LISTS = ("en", "hi", "ru", "ar", "others")
"""Hindi, Russian and Arabic have words in Latin letters too, from the written set."""
_ONLY_AN_OPENING = 255
_PLACES = 256 ** np.arange(5)
_BITS = 36  # with fewer, a jumble of letters would too often pass for a listed word


class WordList:
    def __init__(self, name: str) -> None:
        with np.load(FILE) as stored:
            self._keys = (_PLACES @ stored[f"{name}.gaps"]).cumsum().data
            self._costs = stored[f"{name}.costs"].data

    def cost(self, word: str) -> float:
        """The negative log of its frequency, as in `Lexicon`; infinite if it is not listed."""
        cost = self._entry(word)
        return math.inf if cost in (None, _ONLY_AN_OPENING) else cost

    def begins_a_word(self, letters: str) -> bool:
        """Known for Hindi, Russian and Arabic in their own scripts."""
        return self._entry(letters) is not None

    def _entry(self, letters: str) -> int | None:
        place = bisect_left(self._keys, key := _checksum(letters))
        found = place < len(self._keys) and self._keys[place] == key
        return self._costs[place] if found else None


word_list = cache(WordList)


def write_lists(lists: Mapping[str, Mapping[str, float]], file: Path) -> None:
    """Letters of infinite cost are listed as the opening of a word."""
    arrays = {}
    for name, costs in lists.items():
        cheapest_first = sorted(costs, key=costs.__getitem__)
        keys, first = np.unique(list(map(_checksum, cheapest_first)), return_index=True)
        # Gaps compress far better than checksums, and best with a row for each of their bytes.
        arrays[f"{name}.gaps"] = (np.diff(keys, prepend=0) // _PLACES[:, None]).astype(np.uint8)
        rounded = np.round(sorted(costs.values())).clip(max=_ONLY_AN_OPENING)
        arrays[f"{name}.costs"] = rounded[first].astype(np.uint8)
    np.savez_compressed(file, allow_pickle=False, **arrays)


def _checksum(letters: str) -> int:
    return xxh3_64_intdigest(letters.casefold().encode()) % (1 << _BITS)
