"""t-SNE and UMAP, as their libraries are called here."""

import io
import math
import warnings
from typing import Any

import numpy as np

from ..arrays import Floats
from ..progress import Progress

STAGE = "Drawing the map"
UMAP_NEIGHBOURS = 15
UMAP_STAGE = "Starting UMAP. The first time after an install, it compiles for up to 4 minutes"

_STEPS_PER_REPORT = 25
_FRESH_STEPS = 250, 500  # with exaggerated attraction, then without
_LARGE_STEPS = 125, 400  # the step size grows with the points, so clusters form sooner
_SETTLED_STEPS = 100, 250
_SETTLED_EXAGGERATION = 3  # lets points change cluster, without folding the map up again
_LARGE = 2_000  # points, from which threads, a coarser tree and fewer steps are worth having
_FINE_ANGLE, _COARSE_ANGLE = 0.5, 0.8
_FEWEST_FOR_FFT = 30_000  # its grid costs more than Barnes-Hut saves on a smaller map


def tsne(
    points: Floats,
    start: Floats,
    perplexity: float,
    seed: int,
    progress: Progress,
    *,
    settled: bool,
) -> Floats:
    """`settled` says that `start` is a finished map, to be changed no more than need be."""
    from joblib import cpu_count
    from openTSNE import TSNE
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.initialization import jitter, rescale
    from openTSNE.nearest_neighbors import Sklearn

    # Left to choose an index, openTSNE imports pynndescent, which first compiles for a minute.
    index = Sklearn(points, k=min(len(points) - 1, math.ceil(3 * perplexity)))
    affinities = PerplexityBasedNN(knn_index=index, perplexity=perplexity)
    dimensions, large = start.shape[1], len(points) >= _LARGE
    use_fft = dimensions == 2 and len(points) >= _FEWEST_FOR_FFT
    fresh = _LARGE_STEPS if _LARGE <= len(points) < _FEWEST_FOR_FFT else _FRESH_STEPS
    early, late = _SETTLED_STEPS if settled else fresh
    steps = iter(range(_STEPS_PER_REPORT, early + late + 1, _STEPS_PER_REPORT))
    model = TSNE(
        n_components=dimensions,
        early_exaggeration=_SETTLED_EXAGGERATION if settled else "auto",
        early_exaggeration_iter=early,
        n_iter=late,
        negative_gradient_method="fft" if use_fft else "bh",
        theta=_COARSE_ANGLE if large else _FINE_ANGLE,
        n_jobs=cpu_count(only_physical_cores=True) if large else 1,
        random_state=seed,
        callbacks=lambda *_: progress(STAGE, next(steps), early + late),
        callbacks_every_iters=_STEPS_PER_REPORT,
    )
    begin = jitter(start if settled else rescale(start), random_state=seed)
    return np.array(model.fit(affinities=affinities, initialization=begin))


def umap(points: Floats, start: Floats, neighbours: int, seed: int, progress: Progress) -> Floats:
    from sklearn.neighbors import NearestNeighbors

    # Exact neighbours are quick in 50 dimensions, and spare compiling the approximate search.
    distances, rows = NearestNeighbors(n_neighbors=neighbours).fit(points).kneighbors(points)
    progress(UMAP_STAGE, 0, 0)
    from umap.umap_ import UMAP

    model: Any = UMAP(  # type: ignore[no-untyped-call]
        n_neighbors=neighbours,
        n_components=start.shape[1],
        init=start.astype(np.float32),
        min_dist=0.3,
        precomputed_knn=(rows.astype(np.int32), distances.astype(np.float32)),
        compatibility_layout=False,
        random_state=seed,
        tqdm_kwds={"disable": False, "file": _Epochs(progress), "bar_format": "{n} {total}"},
    )
    with warnings.catch_warnings(action="ignore"):  # that it could not place new points
        return np.array(model.fit_transform(points), np.float64)


class _Epochs(io.StringIO):
    """UMAP reports only through a tqdm bar, so this is the file that the bar is written to."""

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress

    def write(self, text: str) -> int:
        match text.split():
            case [done, total] if done != "0":  # the first epoch may still have to compile
                self._progress(STAGE, int(done), int(total))
        return len(text)
