"""A score in plain words, as Markdown. No sentence here quotes a message."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..languages import UNDETERMINED, language_name
from ..statistics import wilson_interval
from .detector import Detector

KIND_THRESHOLD = 0.5
"""From this score up, a message counts as being of a kind."""
SURE_OF_LANGUAGE = 0.9
"""A few words of abuse often pass for a neighbouring language, so no less sure a guess is told."""
_FEW = 20  # fewer messages than this support no rate


def score_text(score: float, threshold: float | None = None) -> str:
    """Rounded down, and with as many digits as it takes to stay on its side of the threshold."""
    score, digits = float(score), 2
    whole, _, decimals = np.format_float_positional(score, min_digits=2).partition(".")
    while threshold is not None and float(f"{whole}.{decimals[:digits]}") < threshold <= score:
        digits += 1
    return f"{whole}.{decimals[:digits]}"


def threshold_text(threshold: float) -> str:
    """Never rounded, or a score could seem to be on its other side."""
    return np.format_float_positional(float(threshold), trim="-")


def verdict(score: float, threshold: float, emphasis: str = "**{}**") -> str:
    headline = emphasis.format("Flagged as rude." if score >= threshold else "Not flagged.")
    return (
        f"{headline} It scores **{score_text(score, threshold)}** out of 1; "
        f"the threshold is {score_text(threshold, threshold)}."
    )


def kind_name(kind: str) -> str:
    return kind.replace("_", " ").capitalize()


def score_meaning(detector: Detector, score: float) -> str:
    if not detector.calibrated:
        return (
            "This is another publisher's classifier. We have not measured what its scores mean, "
            "in any language."
        )
    if detector.held_out is None:
        return (
            "This detector has no record of what its scores meant on held-out messages. "
            "Training it again would make one."
        )
    band = detector.held_out.band_of(score)
    scored = f"scored from {band.low:g} to {band.high:g}"
    if band.messages < _FEW:
        return (
            f"Too few test messages {scored} to say what that means: "
            f"{band.messages}, of which {band.rude} were rude."
        )
    share = band.rude / band.messages
    low, high = wilson_interval(share, band.messages)
    return (
        f"Of {band.messages:,} messages kept out of training that {scored}, "
        f"**{share * 100:.0f} in 100 were rude** (likely {low * 100:.0f} to {high * 100:.0f}), "
        f"against {detector.held_out.rude_share * 100:.0f} in 100 over all scores."
    )


def language_note(detector: Detector, language: str, confidence: float = 1) -> tuple[str, bool]:
    """A sentence on the message's language, and whether it is a warning."""
    if language == UNDETERMINED or confidence < SURE_OF_LANGUAGE:
        return "The language is undetermined: there is too little to go on.", False
    named = f"Written in **{language_name(language)}**"
    if detector.held_out is None:
        return f"{named}.", False
    count = detector.held_out.languages.get(language, 0)
    if count < _FEW:
        return f"{named}, which **we have not measured** the detector on.", True
    return f"{named}, as were {count:,} of the messages that it was measured on.", False


def spread(names: Sequence[str], scores: Floats, threshold: float, things: str) -> str:
    """How far apart versions of one message score, and whether that changes the verdict."""
    flagged = (scores >= threshold).sum()
    lowest, highest = int(scores.argmin()), int(scores.argmax())
    if 0 < flagged < len(scores):
        outcome = f"**The verdict differs:** {flagged} of {len(scores)} {things} are flagged."
    else:
        outcome = f"**The verdict is the same for all {len(scores)} {things}:** "
        outcome += "flagged." if flagged else "not flagged."
    low, high = (f"{score_text(scores[at], threshold)} ({names[at]})" for at in (lowest, highest))
    return f"{outcome} Scores run from {low} to {high}, a spread of {np.ptp(scores):.2f}."
