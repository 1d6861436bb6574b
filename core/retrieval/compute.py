"""Running a retrieval plan, pair by pair."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..corpora.catalog import Corpus
from ..corpora.sampling import sample_rows
from ..errors import BabelscopeError
from ..languages import Pair
from ..model.encoder import Encoder
from ..model.names import title_of
from ..model.views import View
from ..progress import Progress, part_of, silent
from .arithmetic import OnDevice
from .corrections import FITTING_NOTE
from .plan import RetrievalPlan
from .ranking import Ranking, RightAnswers, rank
from .results import RankedPair, RetrievalRun, Sample

_VECTOR_BYTES = 200_000_000  # held at once; beyond it, layers are read from the cache in groups
_RANKING_COST = 0.1  # about, beside embedding
_ROUNDING_NOTE = (
    "Some cosines lie so close to 1 that float32 rounding decides ranks and lowers the accuracy. "
    "Add --precision float64 for the exact figures."
)


def run_retrieval(plan: RetrievalPlan, progress: Progress = silent) -> Iterator[RetrievalRun]:
    """Yields the run so far after each pair and model. A pair that cannot be had is skipped."""
    encoders = [Encoder.load(m, device=plan.device, progress=progress) for m in plan.models]
    views, notes = _choose_views(plan, encoders)
    samples, failures = [], {}
    for corpus, pair in plan.tasks():
        try:
            samples.append(_sample(corpus, pair, plan, progress))
        except BabelscopeError as error:
            failures[f"{corpus.title} {'-'.join(pair)}"] = error
    if not samples:
        raise next(iter(failures.values()))

    run = RetrievalRun(
        plan,
        most_negatives=max(len(sample.sources) for sample in samples) - 1,
        skipped=tuple(f"Skipped {task}: {error}" for task, error in failures.items()),
    ).noting(*notes, *[FITTING_NOTE] * bool(plan.corrections))
    steps = [(sample, encoder) for sample in samples for encoder in views]
    for step, (sample, encoder) in enumerate(steps):
        stage = part_of(progress, "Embedding and ranking", step, len(steps))
        rankings = _rank_views(sample, encoder, views[encoder], plan, stage)
        cut = encoder.cut_notes(sample.sources + sample.targets, plan.max_tokens)
        run = replace(run, pairs=(*run.pairs, RankedPair(sample, encoder.name, rankings)))
        run = run.noting(*(f"{sample.label}: {note}" for note in (*sample.notes, *cut)))
        if any(ranking.needs_float64 for ranking in rankings.values()):
            run = run.noting(_ROUNDING_NOTE)
        yield run


def _choose_views(
    plan: RetrievalPlan, encoders: list[Encoder]
) -> tuple[dict[Encoder, list[View]], list[str]]:
    """A model without a pooler runs without it, unless that would leave nothing to run."""
    views, notes = {}, []
    for encoder in encoders:
        poolings = plan.poolings or encoder.poolings
        if "pooler" in poolings and "pooler" not in encoder.poolings:
            notes.append(
                f"{title_of(encoder.name)} has no trained pooler, so it has no such result."
            )
            poolings = tuple(pooling for pooling in poolings if pooling != "pooler")
        if poolings:
            views[encoder] = encoder.views(poolings, plan.layers)
    return views or {encoders[0]: encoders[0].views(plan.poolings)}, notes


def _sample(corpus: Corpus, pair: Pair, plan: RetrievalPlan, progress: Progress) -> Sample:
    aligned = corpus.pairs(pair, progress)
    rows, notes = sample_rows(aligned.frame, plan.samples, plan.seed), aligned.notes
    if min(rows.nunique(), default=0) < 2:
        raise BabelscopeError(
            f"{corpus.title} has fewer than 2 different {'-'.join(pair)} pairs. Add more rows."
        )
    if len(rows) < plan.samples:
        notes += (f"Uses all {len(rows):,} pairs that there are, not {plan.samples:,}.",)
    return Sample(corpus, pair, rows[pair[0]].tolist(), rows[pair[1]].tolist(), notes)


def _rank_views(
    sample: Sample, encoder: Encoder, views: list[View], plan: RetrievalPlan, progress: Progress
) -> dict[View, Ranking]:
    texts, count = sample.sources + sample.targets, len(sample.sources)
    answers = RightAnswers(sample.sources, sample.targets)
    at_once = max(1, _VECTOR_BYTES // (4 * encoder.width * len(texts)))
    rankings: dict[View, Ranking] = {}
    depth = max(view.layer for view in views)

    def report(stage: str, done: float, total: float) -> None:
        # The first group of layers embeds them all, and the others only read the cache.
        embedded = done / total if total and not rankings else float(bool(rankings))
        progress(stage, embedded + _RANKING_COST * len(rankings) / len(views), 1 + _RANKING_COST)

    for start in range(0, len(views), at_once):
        group = views[start : start + at_once]
        vectors = encoder.embed_views(
            texts, group, depth=depth, max_tokens=plan.max_tokens, progress=report
        )
        for view, layer in zip(group, vectors.transpose(1, 0, 2), strict=True):
            report("Ranking", 1, 1)
            ranking = partial(
                rank,
                layer[:count],
                layer[count:],
                answers,
                corrections=plan.corrections,
                mixed=plan.mixed,
                precision=plan.precision,
            )
            rankings[view] = _on_best_device(ranking, encoder.cuda_device)
        del vectors, layer, ranking  # or two groups would be held while the next is read
    return rankings


def _on_best_device(ranking: Callable[..., Ranking], cuda: str | None) -> Ranking:
    """On the GPU, unless there is none or it is full."""
    if cuda:
        import torch

        with suppress(torch.OutOfMemoryError):
            return ranking(on=OnDevice(cuda))
    return ranking()
