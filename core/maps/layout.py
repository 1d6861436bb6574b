"""Work on finished coordinates: lining maps up, placing newcomers, and finding clusters."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Vectors
from .space import Space

_ANCHORS = 10
_CANDIDATE_CENTRES = 200
_PURITY = 0.5


def aligned(coordinates: Floats, previous: Floats | None) -> Floats:
    """Centred, scaled to a radius of 1, and turned or mirrored to lie closest to `previous`."""
    centred = coordinates - coordinates.mean(axis=0)
    scaled: Floats = centred / (np.sqrt((centred**2).sum(axis=1).mean()) or 1)
    if previous is None or not previous.any():
        return scaled
    left, _, right = np.linalg.svd(scaled.T @ previous)
    return np.asarray(scaled @ left @ right)


def place_among_neighbours(space: Space, coordinates: Floats, point: Vectors) -> Floats:
    """Where a newcomer belongs on a t-SNE or UMAP map, which has no formula for it."""
    rows, gaps = space.nearest(point, _ANCHORS)
    weights = ((gaps[0] + 1e-12) / (gaps + 1e-12)) ** 4  # so that a twin decides alone
    anchors = coordinates[rows]
    apart = np.linalg.norm(anchors[:, None] - anchors, axis=-1)
    # Their plain mean could fall in the sea between two islands. Keep to the weightier half.
    from_medoid = apart[(apart @ weights).argmin()]
    order = np.argsort(from_medoid, kind="stable")
    half = order[: 1 + np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]
    return np.asarray(np.average(anchors[half], axis=0, weights=weights[half]))


def place_linearly(space: Space, coordinates: Floats, point: Vectors) -> Floats:
    """Where PCA puts a newcomer. Each axis is read back from the points' own coordinates."""
    _, distinct = np.unique(coordinates, axis=0, return_index=True)
    points, scores = space.points[distinct], coordinates[distinct]
    centre = points.mean(axis=0)
    axes = ((points - centre).T @ scores.astype(np.float32)).astype(np.float64)
    stretch = np.einsum("ij,ij->j", (points - centre) @ axes.astype(np.float32), scores)
    squares = (scores**2).sum(axis=0)
    scale = np.divide(squares, stretch, out=np.zeros_like(squares), where=squares > 1e-9)
    return np.asarray((point - centre) @ axes * scale)


def cluster_centres(coordinates: Floats, labels: ArrayLike) -> dict[str, Floats]:
    """The heart of each label that has one: a spot where its own points are the majority."""
    labels, centres = np.asarray(labels), {}
    if not np.ptp(coordinates, axis=0).any():
        return {}
    for label in np.unique(labels):
        own = labels == label
        members = coordinates[own]
        if len(members) < 3:
            continue
        sample = members[:: -(-len(members) // _CANDIDATE_CENTRES)]
        apart = np.linalg.norm(sample[:, None] - sample, axis=-1)
        densest = apart[np.median(apart, axis=1).argmin()]
        centre = np.median(sample[densest <= np.median(densest)], axis=0)
        around = np.argsort(np.linalg.norm(coordinates - centre, axis=1))
        needed = max(_PURITY, min(1.5 * own.mean(), 0.9))  # a large label is common anywhere
        if own[around[: max(3, len(members) // 2)]].mean() >= needed:
            centres[str(label)] = centre
    return centres
