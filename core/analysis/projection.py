"""Sentence vectors to a map: PCA to 50 dimensions, then t-SNE."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Vectors
from ..progress import Progress, silent
from .geometry import unit

PCA_DIMENSIONS = 50
NEIGHBOURS = 5
_FEWEST_FOR_TSNE = 4
_EARLY_STEPS, _LATE_STEPS, _STEPS_PER_REPORT = 250, 500, 25


@dataclass(frozen=True)
class Projection:
    coordinates: Floats
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Separation:
    """How often a point's nearest neighbours share its language."""

    observed: float
    chance: float


def project(
    vectors: Vectors,
    *,
    dimensions: int = 2,
    perplexity: float = 30,
    seed: int = 0,
    progress: Progress = silent,
) -> Projection:
    """Equal vectors get one position."""
    from sklearn.decomposition import PCA

    distinct, position_of = np.unique(vectors, axis=0, return_inverse=True)
    count = len(distinct)
    if count == 1:
        note = (
            "Every sentence has the same vector here, so they share one position. That happens "
            "when the texts are all alike, and at layer 0 with BOS, which has read nothing yet."
        )
        return Projection(np.zeros((len(vectors), dimensions)), (note,))

    notes = []
    if count < len(vectors):
        notes.append(f"{len(vectors) - count:,} sentences repeat another's vector and position.")
    progress("Drawing the map", 0, 0)
    pca = PCA(min(PCA_DIMENSIONS, *distinct.shape), random_state=seed)
    reduced = pca.fit_transform(unit(distinct))
    layout = np.pad(reduced, ((0, 0), (0, dimensions)))[:, :dimensions]
    if count < _FEWEST_FOR_TSNE:
        notes.append(f"{count} different sentences are too few for t-SNE, so this is PCA alone.")
    else:
        if perplexity > (most := (count - 1) / 3):
            notes.append(f"Perplexity was lowered to {most:.3g} to suit {count} sentences.")
        layout = _tsne(reduced, layout, min(perplexity, most), seed, progress)
    return Projection(layout[position_of], tuple(notes))


def language_separation(coordinates: Floats, languages: Sequence[str]) -> Separation:
    from sklearn.neighbors import NearestNeighbors

    _, labels, sizes = np.unique(languages, return_inverse=True, return_counts=True)
    chance = float((sizes * (sizes - 1)).sum() / (len(labels) * (len(labels) - 1)))
    if not np.ptp(coordinates, axis=0).any():
        return Separation(chance, chance)
    index = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(labels) - 1)).fit(coordinates)
    neighbours = index.kneighbors(return_distance=False)
    return Separation(float((labels[neighbours] == labels[:, None]).mean()), chance)


def _tsne(
    points: Floats, start: Floats, perplexity: float, seed: int, progress: Progress
) -> Floats:
    from openTSNE import TSNE
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.initialization import jitter, rescale
    from openTSNE.nearest_neighbors import Sklearn

    # Left to choose an index, openTSNE imports pynndescent, which first compiles for a minute.
    index = Sklearn(points, k=min(len(points) - 1, math.ceil(3 * perplexity)))
    affinities = PerplexityBasedNN(knn_index=index, perplexity=perplexity)
    steps = iter(range(_STEPS_PER_REPORT, _EARLY_STEPS + _LATE_STEPS + 1, _STEPS_PER_REPORT))
    tsne = TSNE(
        n_components=start.shape[1],
        early_exaggeration_iter=_EARLY_STEPS,
        n_iter=_LATE_STEPS,
        negative_gradient_method="bh",  # the only one for 3D, and the faster at these sizes
        random_state=seed,
        callbacks=lambda *_: progress("Drawing the map", next(steps), _EARLY_STEPS + _LATE_STEPS),
        callbacks_every_iters=_STEPS_PER_REPORT,
    )
    return np.array(
        tsne.fit(affinities=affinities, initialization=jitter(rescale(start), random_state=seed))
    )
