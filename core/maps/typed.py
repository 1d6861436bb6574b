"""Typed sentences, dropped onto a finished map. Nothing about them is kept anywhere."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from ..arrays import Floats
from ..errors import BabelscopeError
from ..language.detector import LanguageDetector
from ..languages import UNDETERMINED, language_name
from ..model.encoder import Encoder
from ..model.uncached import embed_uncached
from ..progress import Progress, silent
from .drawing import LanguageMap
from .layout import place_among_neighbours, place_linearly


@dataclass(frozen=True, eq=False)
class Dropped:
    text: str
    language: str
    position: Floats
    neighbours: pd.DataFrame
    """From the full vectors, indexed by their rows on the map."""
    notes: tuple[str, ...]


def drop_in(
    language_map: LanguageMap, typed: Mapping[str, str | None], progress: Progress = silent
) -> list[Dropped]:
    """`typed` gives each sentence its language, or None to have it detected."""
    if not typed:
        return []
    if not all(text.strip() for text in typed):
        raise BabelscopeError("A blank sentence has no place on the map. Type some words.")
    plan, space, projection = language_map.plan, language_map.space, language_map.projection
    texts, languages = list(typed), _languages(typed, progress)
    encoder = Encoder.load(plan.model, device=plan.device, progress=progress)
    vectors = embed_uncached(encoder, texts, language_map.view, plan.max_tokens)
    place = place_linearly if projection.method == "pca" else place_among_neighbours
    dropped = []
    for text, code, point in zip(texts, languages, space.locate(vectors, languages), strict=True):
        notes = encoder.cut_notes([text], plan.max_tokens)
        if plan.remove_language and code not in space.language_means:
            name = "its language" if code == UNDETERMINED else language_name(code)
            notes.append(f"The map has no mean for {name}, so the overall mean was subtracted.")
        position = place(space, projection.coordinates, point)
        dropped.append(Dropped(text, code, position, language_map.near(point), tuple(notes)))
    return dropped


def _languages(typed: Mapping[str, str | None], progress: Progress) -> list[str]:
    unknown = [text for text, code in typed.items() if code is None]
    detected = {}
    if unknown:
        found = LanguageDetector.load(progress=progress).detect(unknown)
        detected = dict(zip(unknown, found["language"], strict=True))
    return [code or detected[text] for text, code in typed.items()]
