"""Typing each training message anew, so that nothing about its surface tells its label.

Sources differ in how they were typed, and in how often they are rude. Left alone, a model learns
that tidy punctuation is harmless, or that a lone unfamiliar word is abuse. Case and final
punctuation need no varying: the detector never sees them (`model.folding`).
"""

import string
from collections.abc import Callable
from random import Random

import numpy as np
import pandas as pd
import regex
from anyascii import anyascii

from ..toxicity.disguises import Lexicon, Reading, transliterated
from ..toxicity.kinds import KINDS

_SHORT = 70  # characters; only such messages are joined, since tokens are what training costs
_JOINED, _RUDE_NEIGHBOUR = 0.18, 0.12
_ADDRESSES = regex.compile(r"(?:\brt )?(?<!\w)@\w+:?|https?://\S+|<(?:url|ip|phone|email)>")
_PUNCTUATION = regex.compile(r"""[.,!?;:…"“”«»¿¡。，、！？؟،।]+(?=\s|$|\p{Han})|(?<!\S)["“«¿¡]""")
_WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Arabic}]{4,}")
_ACCENTED_OR_CYRILLIC = regex.compile(r"(?V1)[[\p{Latin}\p{Cyrillic}]--\p{ASCII}]+")
_TRIMMINGS = [*"😂🤣😊🙂😉😍😘😭😅🙄😒😡👍🙏👀🔥💀🎉❤", ":)", ":(", ":D", ";)", "xD", "lol", "haha"]


def varied(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The same rows, each with new text. `rows` has `text`, `language`, `target` and the kinds."""
    random = Random(seed)
    rows = _with_neighbours(rows.reset_index(drop=True), random)
    return rows.assign(text=[_retyped(text, random) for text in rows["text"]])


def in_own_scripts(
    texts: "pd.Series[str]", share: float, lexicon: Lexicon, seed: int
) -> "pd.Series[str]":
    """That share of the texts as the detector reads them, if Latin letters stand for a script."""

    def read(typed: str) -> str:
        return Reading(typed, typed).edited(transliterated(typed, lexicon)).text

    chosen = np.random.default_rng(seed).random(len(texts)) < share
    return texts.mask(chosen, texts[chosen].map(read))


def _with_neighbours(rows: pd.DataFrame, random: Random) -> pd.DataFrame:
    """Some short messages get a second one of their language before or after them."""
    short = rows[rows["text"].str.len() <= _SHORT]
    pools = short.groupby(["language", "label"]).groups
    texts, kinds = rows["text"].tolist(), rows[list(KINDS)].to_numpy()
    joined_texts, joined_kinds = texts.copy(), kinds.copy()
    for row, language, label in zip(short.index, short["language"], short["label"], strict=True):
        # A harmless message gets only harmless neighbours, so that no label changes.
        pool = pools.get((language, int(label and random.random() < _RUDE_NEIGHBOUR)))
        if random.random() < _JOINED and pool is not None:
            pair = random.sample([row, pool[random.randrange(len(pool))]], 2)
            first, second = (texts[part].rstrip(". ") for part in pair)
            joined_texts[row] = first + random.choice([" ", ", ", ". ", "! "]) + second
            # A kind that either part has is there. Its absence needs both to have been rated.
            highest = np.fmax(*kinds[pair])
            joined_kinds[row] = np.where(highest >= 0.5, highest, np.maximum(*kinds[pair]))
    return rows.assign(text=joined_texts, **dict(zip(KINDS, joined_kinds.T, strict=True)))


def _retyped(text: str, random: Random) -> str:
    text = " ".join(_ADDRESSES.sub(" ", text).split()) or text
    for chance, change in _CHANGES:
        if random.random() < chance:
            text = change(text, random).strip() or text
    return text


def _misspelt(text: str, random: Random) -> str:
    if not (words := list(_WORD.finditer(text))):
        return text
    [word] = random.choices(words, weights=[len(word[0]) for word in words])
    at = random.randrange(word.start() + 1, word.end() - 1)
    letter, following = text[at], text[at + 1]
    swapped = following + letter  # listed twice, to be drawn twice as often
    slips = [following, letter * 2 + following, swapped, swapped, "*" + following]
    return text[:at] + random.choice(slips) + text[at + 2 :]


def _with_comma(text: str, random: Random) -> str:
    if not (gaps := [gap.start() for gap in regex.finditer(r"(?<=\w) ", text)]):
        return text
    at = random.choice(gaps)
    return text[:at] + random.choice([",", ",", ",", ".", "...", "!"]) + text[at:]


def _with_trimming(text: str, random: Random) -> str:
    trimming = random.choice(_TRIMMINGS)
    if random.random() < 0.15:
        return f"{trimming} {text}"
    return text + random.choice([" ", " ", " ", ". ", "! "]) + trimming


def _with_address(text: str, random: Random) -> str:
    name = "".join(random.choices(string.ascii_lowercase, k=5))
    return random.choice([f"@{name} {text}", f"{text} @{name}", f"{text} https://{name}.example"])


_CHANGES: list[tuple[float, Callable[[str, Random], str]]] = [
    (0.35, lambda text, _: _PUNCTUATION.sub("", text)),
    (0.16, _misspelt),
    (0.1, lambda text, _: _ACCENTED_OR_CYRILLIC.sub(lambda run: anyascii(run[0]), text)),
    (0.1, _with_comma),
    (0.12, _with_trimming),
    (0.02, _with_address),
]
