"""Makes the word lists that reading uses, from wordfreq and the written set.

python -m babelscope.core.training.words
"""

import math
from collections import Counter
from collections.abc import Iterator

import pandas as pd
import regex
import wordfreq

from ..languages import STARTER_LANGUAGES
from ..toxicity.disguises.lexicon import folded
from ..toxicity.disguises.words import FILE, LISTS, write_lists
from ..toxicity.texts import written as written_list
from .datasets import written

_SCRIPTS = {
    language: regex.compile(rf"\p{{{script}}}+")
    for language, script in {"hi": "Devanagari", "ru": "Cyrillic", "ar": "Arabic"}.items()
}
_WORD = regex.compile(r"\p{Devanagari}+|\p{Cyrillic}+|\p{Arabic}+|[\p{Latin}2-9]+")
# Costs, as in `Lexicon`. Other languages than the detector's are met less, and need fewer words.
_RAREST, _RAREST_ELSEWHERE, _ELSEWHERE = 17, 13.5, 1.5
_WRITTEN_ONCE, _WRITTEN_OFTEN = 15, 10  # once, it may be a slip


def word_lists(messages: pd.DataFrame) -> dict[str, dict[str, float]]:
    lists: dict[str, dict[str, float]] = {name: {} for name in LISTS}
    for language, word, cost in (*_published(), *_chat(messages)):
        costs = lists[language if language in lists else "others"]
        costs[word] = min(cost, costs.get(word, cost))
    for language, script in _SCRIPTS.items():
        words = filter(script.fullmatch, lists[language])
        openings = {word[:end] for word in words for end in range(1, len(word))}
        lists[language] = dict.fromkeys(openings, math.inf) | lists[language]
    return lists


def _published() -> Iterator[tuple[str, str, float]]:
    for language in wordfreq.available_languages().keys() - {"ja", "ko", "zh"}:
        native = _SCRIPTS.get(language, _WORD)
        known = language in STARTER_LANGUAGES
        rarest, extra = (_RAREST, 0) if known else (_RAREST_ELSEWHERE, _ELSEWHERE)
        for centibels, words in enumerate(wordfreq.get_frequency_list(language)):
            if (cost := centibels * math.log(10) / 100) <= rarest:
                yield from ((language, w, cost + extra) for w in filter(native.fullmatch, words))


def _chat(messages: pd.DataFrame) -> Iterator[tuple[str, str, float]]:
    """Slang, abuse and Latin spellings, which published text has too little of."""
    texts = [*zip(messages["language"], messages["text"], strict=True)]
    counts = Counter(
        (language, word)
        for language, text in [*texts, *written_list("targets").items()]
        for word in _WORD.findall(folded(text))
    )
    for (language, word), count in counts.items():
        yield language, word, max(_WRITTEN_ONCE - 2 * math.log(count), _WRITTEN_OFTEN)


if __name__ == "__main__":
    write_lists(word_lists(written()), FILE)
