"""Typed sentences against each other, layer by layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Booleans, Floats, Vectors, centred, unit
from ..errors import BabelscopeError
from ..languages import STARTER_LANGUAGES, UNDETERMINED
from ..model.encoder import Encoder, TokenStates
from ..model.names import title_of
from ..model.views import View
from ..progress import Progress, part_of, silent
from .baseline import Baseline, Reference, Shape, baseline_of, lookalikes, reference_for

MOST_SENTENCES = 30


@dataclass(frozen=True)
class Cosines:
    values: Floats
    """[view, text, text]."""
    baseline: Baseline | None = None


@dataclass(frozen=True)
class Comparison:
    model: str
    texts: tuple[str, ...]
    views: list[View]
    vectors: Vectors
    """[text, view, dimension]."""
    max_tokens: int | None
    notes: tuple[str, ...]
    raw: Cosines
    centred: Cosines | None = None
    """Without what all sentences share, once that has been measured."""
    languages: tuple[str, ...] = ()
    """A code for each text, once they are known."""

    def labelled(self, languages: Sequence[str]) -> "Comparison":
        return replace(self, languages=tuple(languages))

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
        figures = {}
        for prefix, cosines in (("", self.raw), ("centred_", self.centred)):
            if cosines:
                figures[f"{prefix}cosine"] = cosines.values
            if cosines and cosines.baseline:
                figures[f"{prefix}standing"] = cosines.baseline.standing
                figures[f"{prefix}unrelated_median"] = cosines.baseline.median
        columns |= {name: values[:, first, second].T.ravel() for name, values in figures.items()}
        table = pd.DataFrame(columns).assign(model=self.model)
        if self.languages:
            codes = np.array(self.languages, dtype=object)
            table["language_a"] = codes[first].repeat(count)
            table["language_b"] = codes[second].repeat(count)
        return table


@dataclass(frozen=True)
class Alignment:
    rows: list[str]
    columns: list[str]
    """The tokens of the first text, and of the second."""
    cosines: Floats
    mutual: Booleans
    """Where each of two tokens is the other's best match."""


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
    """The raw cosines. `with_baselines` adds their yardsticks, which take longer."""
    check_sentences(texts)
    views = encoder.views()
    vectors = encoder.embed_views(texts, views, max_tokens=max_tokens, progress=progress)
    notes = [n for each in encoder.poolings for n in encoder.cut_notes(texts, max_tokens, each)]
    return Comparison(
        encoder.name,
        tuple(texts),
        views,
        vectors,
        max_tokens,
        tuple(dict.fromkeys(notes)),
        Cosines(_cosines(vectors)),
    )


def with_baselines(
    encoders: Sequence[Encoder], comparisons: Sequence[Comparison], progress: Progress = silent
) -> Iterator[list[Comparison]]:
    """Yields them all as each gains its centred cosines, and then its baselines."""
    done = list(comparisons)
    for number, (encoder, comparison) in enumerate(zip(encoders, comparisons, strict=True)):
        stage, limit = (
            f"Measuring unrelated sentences in {title_of(encoder.name)}",
            comparison.max_tokens,
        )
        reference = reference_for(encoder, limit, part_of(progress, stage, 0, 2))
        raw, less_mean = comparison.raw.values, _cosines(comparison.vectors, reference.mean)
        done[number] = replace(comparison, centred=Cosines(less_mean))
        yield list(done)

        shapes = _shapes(comparison, reference)
        distinct = list(dict.fromkeys(shapes))
        others = encoder.embed_views(
            [text for shape in distinct for text in lookalikes(shape)],
            comparison.views,
            max_tokens=limit,
            progress=part_of(progress, stage, 1, 2),
        ).reshape(len(distinct), -1, *reference.mean.shape)
        rows = np.array([distinct.index(shape) for shape in shapes])
        done[number] = replace(
            comparison,
            raw=Cosines(raw, baseline_of(comparison.vectors, others, rows)),
            centred=Cosines(
                less_mean, baseline_of(comparison.vectors, others, rows, reference.mean)
            ),
        )
        yield list(done)


def table_of(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    return pd.concat([comparison.table() for comparison in comparisons], ignore_index=True)


def align(pair: Sequence[TokenStates], layer: int) -> Alignment:
    """Two texts' tokens against each other, without the markers around them.

    The mean of both texts' tokens is removed first, or every token would match every other.
    """
    if min(len(side.tokens) for side in pair) < 3:
        raise BabelscopeError("The model reads one of these as empty. Choose another sentence.")
    rows, columns = ([token.lstrip("▁Ġ") or "␣" for token in side.tokens[1:-1]] for side in pair)
    both = unit(centred(np.concatenate([side.states[1:-1, layer] for side in pair])))
    matrix = both[: len(rows)] @ both[len(rows) :].T
    best = (matrix == matrix.max(axis=0)) & (matrix == matrix.max(axis=1, keepdims=True))
    return Alignment(rows, columns, matrix, best)


def _cosines(vectors: Vectors, mean: Floats | None = None) -> Floats:
    """[text, view, dimension] to [view, text, text], after taking off `mean` if there is one."""
    directions = unit(vectors if mean is None else centred(vectors, mean)).transpose(1, 0, 2)
    return np.asarray(np.clip(directions @ directions.transpose(0, 2, 1), -1, 1))


def _shapes(comparison: Comparison, reference: Reference) -> list[Shape]:
    """A starter language stands in for any other, and the same one for all its texts."""
    codes = comparison.languages or [UNDETERMINED] * len(comparison.texts)
    shapes = []
    for row, (text, code) in enumerate(zip(comparison.texts, codes, strict=True)):
        if code not in STARTER_LANGUAGES:
            kin = [row] if code == UNDETERMINED else np.flatnonzero(np.array(codes) == code)
            code = reference.nearest_language(comparison.vectors[kin].mean(axis=0))
        shapes.append(Shape.of(text, code))
    return shapes
