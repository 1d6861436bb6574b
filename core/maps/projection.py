"""Vectors to a map: PCA to 50 dimensions, then t-SNE or UMAP, or PCA alone."""

import hashlib
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, Vectors
from ..progress import Progress, silent
from .neighbourhoods import Neighbourhoods
from .projection_methods import STAGE, UMAP_NEIGHBOURS, tsne, umap

METHODS = {"tsne": "t-SNE", "umap": "UMAP", "pca": "PCA"}
PCA_DIMENSIONS = 50
_FEWEST = 4  # for anything but PCA


@dataclass(frozen=True, eq=False)
class Projection:
    coordinates: Floats
    neighbourhoods: Neighbourhoods
    method: str
    """The one that was used, which is PCA if there were too few points for another."""
    notes: tuple[str, ...]


def project(
    points: Vectors,
    *,
    method: str = "tsne",
    dimensions: int = 2,
    perplexity: float = 30,
    seed: int = 0,
    start: Floats | None = None,
    progress: Progress = silent,
) -> Projection:
    """Equal points get one position. With `start`, the map grows out of that earlier one."""
    progress(STAGE, 0, 0)
    firsts, position_of = _distinct(points)
    count, notes = len(firsts), []
    if count == 1:
        note = (
            "Every sentence has the same vector here, so they share one position. That happens "
            "when the texts are all alike, and at layer 0 with BOS, which has read nothing yet."
        )
        origin = np.zeros((len(points), dimensions))
        return Projection(origin, Neighbourhoods.of(points, origin), method, (note,))
    if count < len(points):
        notes.append(f"{len(points) - count:,} sentences repeat another's vector and position.")

    reduced, variances = _principal_components(points[firsts], seed)
    layout = np.pad(reduced, ((0, 0), (0, dimensions)))[:, :dimensions]
    # A map of a single position says nothing about where to begin.
    earlier = start[firsts] if start is not None and np.ptp(start, axis=0).any() else None
    if method == "pca":
        share = variances[:dimensions].sum()
        notes.append(f"These {dimensions} directions hold {share:.0%} of the vectors' variance.")
    elif count < _FEWEST:
        notes.append(
            f"{count} different sentences are too few for {METHODS[method]}, so this is PCA alone."
        )
        method = "pca"
    elif method == "tsne":
        if perplexity > (most := (count - 1) / 3):
            notes.append(f"Perplexity was lowered to {most:.3g} to suit {count} sentences.")
        settled = earlier is not None
        begin = layout if earlier is None else earlier
        layout = tsne(reduced, begin, min(perplexity, most), seed, progress, settled=settled)
    else:
        if (neighbours := min(UMAP_NEIGHBOURS, count - 1)) < UMAP_NEIGHBOURS:
            notes.append(f"UMAP's neighbours were lowered to {neighbours} for {count} sentences.")
        layout = umap(reduced, layout if earlier is None else earlier, neighbours, seed, progress)

    progress("Checking the map against the full vectors", 0, 0)
    coordinates = layout[position_of]
    checked = Neighbourhoods.of(points, coordinates, seed)
    return Projection(coordinates, checked, method, tuple(notes))


def _distinct(points: Vectors) -> tuple[Integers, Integers]:
    """A row for each different point, and for every row its point's place among those."""
    digests = [hashlib.blake2b(point.tobytes(), digest_size=16).digest() for point in points]
    first_of: dict[bytes, int] = {}
    rows = [first_of.setdefault(digest, row) for row, digest in enumerate(digests)]
    firsts, position_of = np.unique(rows, return_inverse=True)
    return firsts, position_of


def _principal_components(points: Vectors, seed: int) -> tuple[Floats, Floats]:
    """Scaled so that the first has a deviation of 1, and each one's share of the variance."""
    from sklearn.decomposition import PCA

    pca = PCA(min(PCA_DIMENSIONS, *points.shape), random_state=seed)
    reduced = pca.fit_transform(points).astype(np.float64)
    return reduced / reduced[:, 0].std(), pca.explained_variance_ratio_
