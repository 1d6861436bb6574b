"""Reading a message as a person would, through the tricks that hide it from a model."""

from .characters import plain_characters, reversed_writing, styled_letters
from .gaps import broken_words, separated_words
from .lexicon import Lexicon
from .pictures import abusive_emoji
from .reading import Disguise, Reading, Span
from .spacing import spaced_letters
from .spelling import disguised_words

__all__ = ["Disguise", "Lexicon", "Reading", "Span", "read"]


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
