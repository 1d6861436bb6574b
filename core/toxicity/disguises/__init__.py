"""Reading a message as a person would, through the tricks that hide it from a model."""

from .lexicon import UNSPACED, UNSPACED_TARGET, Lexicon, is_target, is_unspaced
from .markup import abusive_emoji
from .reading import Disguise, Reading, Span
from .spacing import broken_words, separated_words, spaced_letters
from .spelling import disguised_words, plain_characters, reversed_writing, styled_letters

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
]


def read(text: str, lexicon: Lexicon) -> Reading:
    """Each step sees the text as the steps before it left it, so disguises may be stacked."""
    reading = Reading(text, text)
    if not text.isascii() or not text.isprintable():
        for clean in (reversed_writing, styled_letters, plain_characters):
            reading = reading.edited(clean(reading.text))
    for decode in (spaced_letters, separated_words, broken_words):
        reading = reading.edited(decode(reading.text, lexicon))
    respelt = reading.edited(disguised_words(reading.text, lexicon))
    if respelt is not reading:
        # A letter stretched with its own look-alikes, or a broken "1d.10t", shows only now.
        for decode in (disguised_words, broken_words):
            respelt = respelt.edited(decode(respelt.text, lexicon))
    # A message of nothing but invisible characters is still a message.
    return (
        respelt.edited(abusive_emoji(respelt.text)) if respelt.text.strip() else Reading(text, text)
    )
