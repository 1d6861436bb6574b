"""Typed sentences against each other, layer by layer, and beside unrelated ones."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from cachetools import LRUCache

from ..arrays import Booleans, Floats, Vectors
from ..corpora.catalog import starter_sentences
from ..errors import BabelscopeError
from ..geometry import TIE, centred, unit
from ..languages import STARTER_LANGUAGES
from ..model.encoder import Encoder, TokenStates
from ..model.names import title_of
from ..model.views import View
from ..progress import Progress, part_of, silent

BAND = (0.05, 0.5, 0.95)
MOST_SENTENCES = 30
_REFERENCE_SENTENCES = 20  # in each starter language
_references: LRUCache[tuple[str, int | None], "Reference"] = LRUCache(maxsize=16)
_references_lock = threading.Lock()


@dataclass(frozen=True)
class Baseline:
    """The cosines of unrelated pairs, as [view, pair], sorted within each view."""

    unrelated: Floats

    def band(self) -> Floats:
        """[low, median or high; view]: nine in ten unrelated pairs lie between low and high."""
        return np.asarray(np.quantile(self.unrelated, BAND, axis=1))

    def standing(self, cosines: Floats) -> Floats:
        """The share of unrelated pairs below each of [view, ...] cosines. Ties count half."""
        places = [
            np.searchsorted(unrelated, values - TIE) + np.searchsorted(unrelated, values + TIE)
            for unrelated, values in zip(self.unrelated, cosines, strict=True)
        ]
        return np.asarray(np.array(places) / (2 * self.unrelated.shape[1]))


@dataclass(frozen=True)
class Reference:
    mean: Floats
    """[view, dimension]: what all sentences have in common."""
    raw: Baseline
    centred: Baseline


def cosines(vectors: Vectors, mean: Floats | None = None) -> Floats:
    """[text, view, dimension] to [view, text, text], after taking off `mean` if there is one."""
    directions = unit(vectors if mean is None else centred(vectors, mean)).transpose(1, 0, 2)
    return np.asarray(np.clip(directions @ directions.transpose(0, 2, 1), -1, 1))


def fit_reference(vectors: Vectors, languages: Sequence[str], topics: Sequence[str]) -> Reference:
    """Unrelated pairs differ in topic. Half share a language, which alone raises a cosine."""
    first, second = np.nonzero(np.triu(~_same(topics)))
    same_language = _same(languages)[first, second]
    within = np.flatnonzero(same_language)
    across = np.random.default_rng(0).permutation(np.flatnonzero(~same_language))[: len(within)]
    chosen = np.concatenate([within, across])
    mean = vectors.mean(axis=0, dtype=np.float64)
    raw, less_mean = (
        Baseline(np.sort(cosines(vectors, centre)[:, first[chosen], second[chosen]], axis=1))
        for centre in (None, mean)
    )
    return Reference(mean, raw, less_mean)


@dataclass(frozen=True)
class Alignment:
    cosines: Floats
    """[token of the first text, token of the second]."""
    mutual: Booleans
    """Where each of two tokens is the other's best match."""


def align_tokens(first: Vectors, second: Vectors) -> Alignment:
    """The mean of both texts' tokens is removed first, or every token would match every other."""
    both = unit(centred(np.concatenate([first, second])))
    matrix = both[: len(first)] @ both[len(first) :].T
    best = (matrix == matrix.max(axis=0)) & (matrix == matrix.max(axis=1, keepdims=True))
    return Alignment(matrix, best)


def _same(labels: Sequence[str]) -> Booleans:
    column = np.asarray(labels)[:, None]
    return np.asarray(column == column.T)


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
        return cosines(self.vectors, mean)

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
        reference = fit_reference(vectors, languages, topics)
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
    alignment = align_tokens(first.states[1:-1, layer], second.states[1:-1, layer])
    rows, columns = ([token.lstrip("▁Ġ") or "␣" for token in side.tokens[1:-1]] for side in pair)
    return alignment, rows, columns
