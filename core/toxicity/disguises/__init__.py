"""Reading a message as a person would, through the tricks that hide it from a model."""

from .lexicon import UNSPACED, UNSPACED_TARGET, Lexicon, is_target, is_unspaced
from .markup import abusive_emoji, addresses, formatting, with_gestures_spelt
from .reading import Disguise, Reading, Span
from .spacing import broken_words, hashtags, separated_words, spaced_letters
from .spelling import (
    disguised_words,
    piled_marks,
    plain_characters,
    reversed_writing,
    starred_words,
    styled_letters,
)
from .swaps import swapped_letters
from .transliteration import transliterated

__all__ = [
    "UNSPACED",
    "UNSPACED_TARGET",
    "Disguise",
    "Lexicon",
    "Reading",
    "Span",
    "is_target",
    "is_unspaced",
    "read",
    "transliterated",
    "with_gestures_spelt",
]


def read(text: str, lexicon: Lexicon, *, respell: bool = True) -> Reading:
    """Each step sees the text as the steps before it left it, so disguises may be stacked.

    Without `respell`, swapped letters and Latin letters for other scripts stay.
    """
    reading = Reading(text, text)
    for tidy in (formatting, addresses):
        reading = reading.edited(tidy(reading.text, lexicon))
    if not text.isascii() or not text.isprintable():
        reading = reading.edited(reversed_writing(reading.text, lexicon))
        for clean in (styled_letters, plain_characters, piled_marks):
            reading = reading.edited(clean(reading.text))
    reading = reading.stripped()
    if not reading.text:
        # A message of nothing but a link, or invisible characters, is still a message.
        return Reading(text, text)
    for decode in (hashtags, starred_words, spaced_letters, separated_words, broken_words):
        reading = reading.edited(decode(reading.text, lexicon))
    if (decoded := reading.edited(disguised_words(reading.text, lexicon))) is not reading:
        reading = decoded
        # A letter stretched with its own look-alikes, or a broken "1d.10t", shows only now.
        for decode in (disguised_words, broken_words):
            reading = reading.edited(decode(reading.text, lexicon))
    if respell:
        # First, or a Hindi word would be taken for a slip in another language.
        reading = reading.edited(transliterated(reading.text, lexicon))
        if (mended := reading.edited(swapped_letters(reading.text, lexicon))) is not reading:
            reading = mended.edited(transliterated(mended.text, lexicon))
    return reading.edited(abusive_emoji(reading.text))
