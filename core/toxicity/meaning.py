"""A score in plain words, as Markdown. No sentence here quotes a message."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..languages import UNDETERMINED, language_name
from ..statistics import wilson_interval
from .detector import Detector

_FEW = 20  # fewer messages than this support no rate


def score_text(score: float) -> str:
    """Rounded down, so that a score just under the threshold never reads as equal to it."""
    return f"{np.floor(score * 100) / 100:.2f}"


def verdict(score: float, threshold: float) -> str:
    headline = ":red[**Flagged as rude.**]" if score >= threshold else ":green[**Not flagged.**]"
    digits = 2 if round(threshold, 2) == round(threshold, 6) else 4
    shown = np.floor(score * 10**digits) / 10**digits
    return (
        f"{headline} It scores **{shown:.{digits}f}** out of 1; "
        f"the threshold is {threshold:.{digits}f}."
    )


def meaning(detector: Detector, score: float) -> str:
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


def language_note(detector: Detector, language: str) -> tuple[str, bool]:
    """A sentence on the message's language, and whether it is a warning."""
    if language == UNDETERMINED:
        return "The language is undetermined: there is too little to go on.", False
    named = f"Written in **{language_name(language)}**"
    if detector.held_out is None:
        return f"{named}.", False
    count = detector.held_out.languages.get(language, 0)
    if count < _FEW:
        return (
            f"{named}, which **we have not measured** the detector on. The score is a guess.",
            True,
        )
    return f"{named}, as were {count:,} of the messages that it was measured on.", False


def spread(names: Sequence[str], scores: Floats, threshold: float, things: str) -> str:
    """How far apart versions of one message score, and whether that changes the verdict."""
    flagged = (scores >= threshold).sum()
    lowest, highest = int(scores.argmin()), int(scores.argmax())
    if 0 < flagged < len(scores):
        outcome = (
            f":orange[**The verdict differs:**] {flagged} of {len(scores)} {things} are flagged."
        )
    else:
        outcome = f"**The verdict is the same for all {len(scores)} {things}:** "
        outcome += "flagged." if flagged else "not flagged."
    return (
        f"{outcome} Scores run from {score_text(scores[lowest])} ({names[lowest]}) to "
        f"{score_text(scores[highest])} ({names[highest]}), a spread of {np.ptp(scores):.2f}."
    )
