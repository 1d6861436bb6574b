"""A retrieval run's rankings, read out as tables for any number of negatives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..corpora.catalog import Corpus
from ..languages import Pair, pair_name
from ..model.views import View
from . import metrics
from .plan import RetrievalPlan
from .ranking import Ranking


@dataclass(frozen=True)
class Sample:
    corpus: Corpus
    pair: Pair
    sources: list[str]
    targets: list[str]
    notes: tuple[str, ...]

    @property
    def label(self) -> str:
        return f"{self.corpus.title}, {pair_name(self.pair)}"


@dataclass(frozen=True)
class RankedPair:
    sample: Sample
    model: str
    rankings: dict[View, Ranking]

    def misses(self, view: View, mixed: bool) -> pd.DataFrame:
        table = metrics.misses(self.rankings[view], self.sample.sources, self.sample.targets, mixed)
        languages = dict(zip(("source", "target"), self.sample.pair, strict=True))
        table.insert(3, "winner_language", table.pop("winner_side").map(languages))
        return table


@dataclass(frozen=True)
class RetrievalRun:
    plan: RetrievalPlan
    most_negatives: int
    pairs: tuple[RankedPair, ...] = ()
    notes: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    """Each pair that could not be had, with the reason."""

    def noting(self, *notes: str) -> "RetrievalRun":
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes))))

    @property
    def views(self) -> set[View]:
        return {view for ranked in self.pairs for view in ranked.rankings}

    def describe(self) -> str:
        """What the figures so far rest on."""
        samples = {ranked.sample.label: ranked.sample for ranked in self.pairs}.values()
        corpora = ", ".join(dict.fromkeys(sample.corpus.title for sample in samples))
        pairs = ", ".join(dict.fromkeys(pair_name(sample.pair) for sample in samples))
        return f"{corpora}; {pairs}; {sum(len(each.sources) for each in samples):,} queries."

    def table(
        self, negatives: Iterable[int | None], mixed: bool, only: View | None = None
    ) -> pd.DataFrame:
        """A row for each pair, model, view and number of negatives, with every setting."""
        rows = [
            {
                "corpus": ranked.sample.corpus.name,
                "source": ranked.sample.pair[0],
                "target": ranked.sample.pair[1],
                "layer": view.layer,
                "pooling": view.pooling,
                **vars(metrics.score(ranking, count, mixed)),
                "model": ranked.model,
                "samples": len(ranked.sample.sources),
            }
            for count in negatives
            for ranked in self.pairs
            for view, ranking in ranked.rankings.items()
            if only in (None, view)
        ]
        return pd.DataFrame(rows).assign(
            mixed=mixed,
            corrections="+".join(self.plan.corrections) or "none",
            precision=self.plan.precision,
            max_tokens=self.plan.max_tokens,
            seed=self.plan.seed,
        )

    def by_negatives(self, view: View, mixed: bool) -> pd.DataFrame:
        """One view, from a single negative up to the smallest pool."""
        most = min(len(ranked.sample.sources) for ranked in self.pairs) - 1
        return self.table(np.unique(np.geomspace(1, most, 16).round().astype(int)), mixed, view)


def for_views(table: pd.DataFrame, views: Sequence[View]) -> pd.DataFrame:
    """The rows of these views, in their order, each with its `tick`."""
    wanted = pd.DataFrame([(*view, view.tick) for view in views], columns=[*View._fields, "tick"])
    return wanted.merge(table, on=list(View._fields))


def average_pairs(table: pd.DataFrame, *by: str) -> pd.DataFrame:
    """The mean over the pairs that every model has finished, by model and these columns.

    Pairs often share their sentences, so the intervals are averaged too, and do not narrow.
    """
    models = table.groupby(["corpus", "source", "target"])["model"].transform("nunique")
    shared = table[models == table["model"].nunique()]
    missed = 1 - shared["accuracy"]
    shared = shared.assign(lost_to_source=(missed * shared["misses_in_source"]).fillna(0))
    groups = shared.groupby(["model", *by], sort=False)
    means = groups[
        ["accuracy", "chance", "accuracy_low", "accuracy_high", "mrr", "lost_to_source"]
    ].mean()
    return means.assign(queries=groups["samples"].min()).reset_index()


@dataclass(frozen=True)
class Peak:
    model: str
    view: View
    accuracy: float
    chance: float


def peaks(table: pd.DataFrame) -> list[Peak]:
    """Each model's most accurate view, on average over the pairs."""
    means = average_pairs(table, "pooling", "layer")
    best = means.loc[means.groupby("model", sort=False)["accuracy"].idxmax()]
    return [
        Peak(row["model"], View(row["pooling"], row["layer"]), row["accuracy"], row["chance"])
        for row in best.to_dict("records")
    ]
