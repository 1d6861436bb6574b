"""Which layers know a sentence's language, and in how few dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Booleans, Floats, Integers, Vectors, centred
from ..corpora.catalog import Corpus
from ..errors import BabelscopeError
from ..languages import UNDETERMINED, UNSPACED, language_name
from ..model.encoder import Encoder
from ..model.views import View, along
from ..progress import Progress, silent
from ..statistics import wilson_interval

_DIMENSIONS = (1, 2, 3, 5, 10, 20, 50, 100)
_SHRINKAGE = 1 / 11  # adds a tenth of the mean variance, as sentences may be few
FEWEST_SENTENCES = 6
_HELD_OUT_EVERY = 3
_NEARLY = 0.02  # within this much accuracy of the best counts as doing as well


@dataclass(frozen=True)
class Probe:
    dimensions: tuple[int, ...]
    """How many principal components were kept. The last is the vectors' whole width."""
    confusions: Integers
    """Held-out counts [dimensions, true label, predicted label]."""

    @property
    def accuracies(self) -> Floats:
        right: Integers = np.trace(self.confusions, axis1=1, axis2=2)
        return right / int(self.confusions[0].sum())


def fit_probe(vectors: Vectors, labels: Integers, held_out: Booleans) -> Probe:
    """A shrunk linear discriminant. Neither it nor the components see the held-out rows.

    Labels count from 0, and each must occur among the other rows.
    """
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    points = centred(vectors, vectors[~held_out].mean(axis=0, dtype=np.float64))
    with np.errstate(invalid="ignore"):  # equal vectors have no variance to share out
        points = PCA().fit(points[~held_out]).transform(points)
    width, count = vectors.shape[1], labels.max() + 1
    dimensions = (*(kept for kept in _DIMENSIONS if kept < width), width)
    confusions = np.zeros((len(dimensions), count, count), np.int64)
    for confusion, kept in zip(confusions, dimensions, strict=True):
        classifier = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=_SHRINKAGE)
        classifier.fit(points[~held_out, :kept], labels[~held_out])
        np.add.at(confusion, (labels[held_out], classifier.predict(points[held_out, :kept])), 1)
    return Probe(dimensions, confusions)


@dataclass(frozen=True)
class ProbePlan:
    corpus: Corpus
    languages: tuple[str, ...]
    sentences: int = 60
    """In each language."""
    two_words: bool = False
    pooling: str = "mean"
    seed: int = 0


@dataclass(frozen=True)
class LayerProbes:
    model: str
    languages: tuple[str, ...]
    probes: dict[View, Probe]
    fitted_on: int
    notes: tuple[str, ...]

    @property
    def dimensions(self) -> tuple[int, ...]:
        return next(iter(self.probes.values())).dimensions

    @property
    def held_out(self) -> int:
        return int(self._held_out_counts().sum())

    @property
    def chance(self) -> float:
        """What always naming the commonest language would score."""
        return float(self._held_out_counts().max() / self.held_out)

    def best_view(self) -> View:
        """The lowest of those that do best with every dimension."""
        return max(self.probes, key=lambda view: self.probes[view].accuracies[-1])

    def enough_dimensions(self, view: View) -> int:
        """The fewest that do nearly as well as all of them."""
        accuracies = self.probes[view].accuracies
        return self.dimensions[int(np.argmax(accuracies >= accuracies[-1] - _NEARLY))]

    def table(self) -> pd.DataFrame:
        rows = [
            (view.layer, view.pooling, kept, accuracy, *wilson_interval(accuracy, self.held_out))
            for view, probe in self.probes.items()
            for kept, accuracy in zip(probe.dimensions, probe.accuracies, strict=True)
        ]
        columns = ["layer", "pooling", "dimensions", "accuracy", "low", "high"]
        return pd.DataFrame(rows, columns=columns).assign(
            chance=self.chance, held_out=self.held_out, model=self.model
        )

    def _held_out_counts(self) -> "pd.Series[int]":
        return pd.Series(next(iter(self.probes.values())).confusions[0].sum(axis=1))


def probe_layers(encoder: Encoder, plan: ProbePlan, progress: Progress = silent) -> LayerProbes:
    rows, notes = probe_sentences(plan, progress)
    labels, languages = pd.factorize(rows["language"])
    texts, held_out = rows["text"].tolist(), rows["held_out"].to_numpy()
    views = along(encoder.views(), plan.pooling)
    vectors, probes = encoder.embed_views(texts, views, progress=progress), {}
    for done, view in enumerate(views):
        progress("Fitting a probe on each layer", done, len(views))
        probes[view] = fit_probe(vectors[:, done], labels, held_out)
    notes += encoder.cut_notes(texts, pooling=plan.pooling)
    return LayerProbes(encoder.name, tuple(languages), probes, int((~held_out).sum()), tuple(notes))


def probe_sentences(plan: ProbePlan, progress: Progress = silent) -> tuple[pd.DataFrame, list[str]]:
    """`text`, `language` and `held_out`. No language has a text twice."""
    languages = [code for code in plan.languages if code != UNDETERMINED]
    _require_two(languages)
    tables = plan.corpus.sentences(languages, progress)
    notes, parts = [note for table in tables for note in table.notes], []
    for code in languages:
        texts = pd.concat([table.frame[code] for table in tables if code in table.frame])
        texts = texts[texts.str.strip() != ""].sample(frac=1, random_state=plan.seed)
        chosen = _two_words(texts.tolist(), code, plan.seed) if plan.two_words else texts.tolist()
        chosen = list(dict.fromkeys(chosen))[: plan.sentences]
        if len(chosen) < FEWEST_SENTENCES:
            notes.append(f"Left out {language_name(code)}, which has too few sentences.")
            continue
        if len(chosen) < plan.sentences:
            notes.append(f"{language_name(code)} has only {len(chosen):,} different sentences.")
        held_out = np.arange(len(chosen)) % _HELD_OUT_EVERY == 0
        parts.append(pd.DataFrame({"text": chosen, "language": code, "held_out": held_out}))
    _require_two(parts)
    return pd.concat(parts, ignore_index=True), notes


def _require_two(languages: Sequence[object]) -> None:
    if len(languages) < 2:
        raise BabelscopeError(
            f"A probe needs two known languages with {FEWEST_SENTENCES} or more sentences each. "
            "Choose more languages, or give your file a language column."
        )


def _two_words(texts: list[str], language: str, seed: int) -> list[str]:
    """From a random place in each; four characters where spaces do not divide words."""
    cut = []
    for text, place in zip(texts, np.random.default_rng(seed).random(len(texts)), strict=True):
        units, size, joint = (list(text), 4, "") if language in UNSPACED else (text.split(), 2, " ")
        start = int(place * max(1, len(units) - size + 1))
        cut.append(joint.join(units[start : start + size]))
    return cut
