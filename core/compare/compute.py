"""Typed sentences against each other, layer by layer."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from cachetools import LRUCache

from ..arrays import Floats, Vectors
from ..corpora.catalog import starter_sentences
from ..errors import BabelscopeError
from ..languages import STARTER_LANGUAGES
from ..model.encoder import Encoder, TokenStates
from ..model.names import title_of
from ..model.views import View
from ..progress import Progress, part_of, silent
from . import similarity
from .similarity import Alignment, Baseline, Reference

MOST_SENTENCES = 30
_REFERENCE_SENTENCES = 20  # in each starter language
_references: LRUCache[tuple[str, int | None], Reference] = LRUCache(maxsize=16)
_references_lock = threading.Lock()


@dataclass(frozen=True)
class Comparison:
    model: str
    texts: tuple[str, ...]
    views: list[View]
    vectors: Vectors
    """[text, view, dimension]."""
    max_tokens: int | None
    notes: tuple[str, ...]
    reference: Reference | None = None
    languages: tuple[str, ...] = ()
    """A code for each text, once they are known."""

    def labelled(self, languages: Sequence[str]) -> "Comparison":
        return replace(self, languages=tuple(languages))

    def against(self, reference: Reference | None) -> "Comparison":
        return replace(self, reference=reference)

    def cosines(self, centred: bool = False) -> Floats:
        """[view, text, text]. Centring needs the reference."""
        mean = self.reference.mean if centred and self.reference else None
        return similarity.cosines(self.vectors, mean)

    def baseline(self, centred: bool = False) -> Baseline | None:
        if self.reference is None:
            return None
        return self.reference.centred if centred else self.reference.raw

    def table(self) -> pd.DataFrame:
        """A row for each view of each pair."""
        first, second = np.triu_indices(len(self.texts), k=1)
        texts, count = np.array(self.texts, dtype=object), len(self.views)
        columns = {
            "text_a": texts[first].repeat(count),
            "text_b": texts[second].repeat(count),
            "layer": [view.layer for view in self.views] * len(first),
            "pooling": [view.pooling for view in self.views] * len(first),
        }
        for prefix in ("", "centred_") if self.reference else ("",):
            cosines = self.cosines(bool(prefix))[:, first, second]
            columns[f"{prefix}cosine"] = cosines.T.ravel()
            if baseline := self.baseline(bool(prefix)):
                columns[f"{prefix}standing"] = baseline.standing(cosines).T.ravel()
                columns[f"{prefix}unrelated_median"] = np.tile(baseline.band()[1], len(first))
        table = pd.DataFrame(columns).assign(model=self.model)
        if self.languages:
            codes = np.array(self.languages, dtype=object)
            table["language_a"] = codes[first].repeat(count)
            table["language_b"] = codes[second].repeat(count)
        return table


def check_sentences(texts: Sequence[str]) -> None:
    if not 2 <= len(texts) <= MOST_SENTENCES:
        raise BabelscopeError(
            f"Comparing takes 2 to {MOST_SENTENCES} sentences, and there "
            f"{'is' if len(texts) == 1 else 'are'} {len(texts)}. "
            f"{'Add another' if len(texts) < 2 else 'Remove some'}."
        )
    if not all(text.strip() for text in texts):
        raise BabelscopeError("One of the sentences is blank. Fill it in or remove it.")


def compare(
    encoder: Encoder,
    texts: Sequence[str],
    max_tokens: int | None = None,
    progress: Progress = silent,
) -> Comparison:
    check_sentences(texts)
    views = encoder.views()
    vectors = encoder.embed_views(texts, views, max_tokens=max_tokens, progress=progress)
    notes = encoder.cut_notes(texts, max_tokens)
    return Comparison(encoder.name, tuple(texts), views, vectors, max_tokens, tuple(notes))


def reference_for(
    encoder: Encoder, max_tokens: int | None = None, progress: Progress = silent
) -> Reference:
    """What unrelated sentences look like to this model, from a fixed part of the starter corpus."""
    key = encoder.fingerprint, max_tokens
    with _references_lock:
        reference = _references.get(key)
    if reference is None:
        starter = starter_sentences().sample(frac=1, random_state=0)
        languages = np.repeat(STARTER_LANGUAGES, _REFERENCE_SENTENCES).tolist()
        rows = starter.iloc[np.arange(len(languages)) % len(starter)].to_dict("records")
        texts = [row[language] for row, language in zip(rows, languages, strict=True)]
        stage = part_of(
            progress, f"Measuring unrelated sentences in {title_of(encoder.name)}", 0, 1
        )
        vectors = encoder.embed_views(texts, encoder.views(), max_tokens=max_tokens, progress=stage)
        topics = [row["topic"] for row in rows]
        reference = similarity.fit_reference(vectors, languages, topics)
        with _references_lock:
            _references[key] = reference
    return reference


def references_for(
    encoders: Sequence[Encoder], max_tokens: int | None, progress: Progress
) -> Iterator[dict[str, Reference]]:
    """The references so far, by model, after each one."""
    found: dict[str, Reference] = {}
    for encoder in encoders:
        found = found | {encoder.name: reference_for(encoder, max_tokens, progress)}
        yield found


def table_of(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    return pd.concat([comparison.table() for comparison in comparisons], ignore_index=True)


def align(pair: Sequence[TokenStates], layer: int) -> tuple[Alignment, list[str], list[str]]:
    """Two texts' tokens against each other, without the markers around them."""
    first, second = pair
    if min(len(first.tokens), len(second.tokens)) < 3:
        raise BabelscopeError("The model reads one of these as empty. Choose another sentence.")
    alignment = similarity.align_tokens(first.states[1:-1, layer], second.states[1:-1, layer])
    rows, columns = ([token.lstrip("▁Ġ") or "␣" for token in side.tokens[1:-1]] for side in pair)
    return alignment, rows, columns
