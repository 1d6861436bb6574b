"""Teaching a detector: which messages it learns, replays and is judged on, and the run itself."""

import copy
import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from .. import settings
from ..corpora.catalog import starter_sentences
from ..errors import BabelscopeError
from ..evaluation import Labelled, in_test_split
from ..language import UNDETECTED
from ..languages import UNDETERMINED
from ..model.folding import text_hashes, text_keys
from ..progress import Progress, silent
from ..review import Review
from ..toxicity import Detector
from ..toxicity.behaviour import behaviour_suite, curt_suite, written_messages
from ..training.datasets import DATA
from ..training.examples import pair_groups, usable_rows
from ..wording import counted
from .outcome import CORRECTIONS, GUARD, HELD_OUT, OTHER_LABELS, Outcome, right
from .pupil import Pupil

_WRITTEN_ROWS, _STARTER_ROWS, _OWN_ROWS = 1300, 200, 300
_OWN_CHARACTERS = 300
_FOLDS = 5
_FEWEST_TO_HOLD_OUT = 10


@dataclass(frozen=True, eq=False)
class Taught:
    """A new detector, not yet saved, and how it compares with its parent."""

    detector: Pupil
    outcome: Outcome
    notes: tuple[str, ...]

    def save(self, folder: Path) -> None:
        totals = self.outcome.table.drop_duplicates("set").set_index("set").drop(columns="language")
        self.detector.save(folder, {"taught": totals.to_dict("index"), "worse": self.outcome.worse})

    def keep(self) -> str:
        """Saves it in the user's data folder, and returns the name that it can be loaded by."""
        home = settings.detectors_folder()
        home.mkdir(0o700, parents=True, exist_ok=True)
        folders = (home / f"taught-{number}" for number in itertools.count(1))
        self.save(folder := next(each for each in folders if not each.exists()))
        return folder.name


def teach(
    pupil: Pupil,
    rows: pd.DataFrame,
    guard: Labelled | None = None,
    *,
    threshold: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Taught:
    """Learn from labelled messages without forgetting, and measure what changed.

    Args:
        pupil: The detector to start from. It stays as it is.
        rows: `text`, `label` and `language`. Rows without a label are replayed.
        guard: Labelled messages to judge the result on. By default the two written suites.
        threshold: The one at which labels must come right. By default the detector's own.
        seed: Fixes which messages are replayed, and which are held out together.
        progress: Called with `(stage, done, total)`. Raising from it stops the work.
    """
    if threshold is not None:
        pupil = copy.copy(pupil)
        pupil.threshold = float(np.clip(threshold, 0.01, 0.99))
    rows = rows.reset_index(drop=True)
    unlabelled = rows["label"].isna() & ~in_test_split(rows)
    given = rows[~unlabelled]
    given = given.assign(key=given["text"].map(pupil.seen).astype(str))
    labelled, notes = usable_rows(given)
    if labelled.empty:
        raise BabelscopeError(" ".join([*notes, "There is no label to learn from. Add some."]))
    labelled = Labelled(labelled).with_languages().rows
    unseen, guard_notes = guard_rows(guard, labelled["text"])
    replay = _replay_rows(rows["text"][unlabelled], pd.concat([labelled, unseen])["text"], seed)

    labelled["before"] = right(pupil, labelled, _staged(progress, "Reading your labels"))
    pupil.score(replay["text"], progress=_staged(progress, "Reading messages to replay"))
    unseen["before"] = right(pupil, unseen, _staged(progress, "Reading the guard messages"))
    progress("Learning", 0, 0)
    learned = pupil.taught(labelled, replay)
    with_repeats = given["text"][given["key"].isin(labelled["key"])]
    learned.learned = pupil.learned.union(text_hashes(with_repeats))
    labelled["after"], unseen["after"] = right(learned, labelled), right(learned, unseen)
    agreed = labelled["before"]
    sets = [labelled[~agreed].assign(set=CORRECTIONS), labelled[agreed].assign(set=OTHER_LABELS)]
    if len(labelled) >= _FEWEST_TO_HOLD_OUT and pair_groups(labelled).nunique() >= _FOLDS:
        after = _cross_validated(pupil, labelled, replay, seed, progress)
        sets.append(labelled.assign(set=HELD_OUT, after=after))

    if agreed.all():
        notes.append("The detector agreed with every label already.")
    if not learned.head.room:
        notes.append("It has no room to remember more corrections one by one.")
    outcome = Outcome(pd.concat([*sets, unseen], ignore_index=True))
    return Taught(learned, outcome, (*notes, *guard_notes))


def compared(
    parent: Detector, new: Detector, held_out: pd.DataFrame, guard: pd.DataFrame, progress: Progress
) -> Outcome:
    """For a `new` detector whose layers were trained on from its `parent`. See `guard_rows`."""
    rows = pd.concat([held_out.assign(set=HELD_OUT), guard], ignore_index=True)
    before = right(parent, rows, _staged(progress, "Scoring with the old detector"))
    after = right(new, rows, _staged(progress, "Scoring with the new detector"))
    return Outcome(rows.assign(before=before, after=after))


def review_rows(review: Review, snapshot: pd.DataFrame) -> pd.DataFrame:
    """A review as `teach` takes it. A decision also beats the file's labels on repeats."""
    decided = snapshot.groupby(text_keys(snapshot["text"]))["decision"].transform("last")
    labels = snapshot["decision"].fillna(decided).fillna(snapshot["label"])
    languages = snapshot["language"].replace(UNDETECTED, UNDETERMINED)
    return Labelled.of(review.name, review.rows, review.columns, labels.to_numpy(), languages).rows


def guard_rows(guard: Labelled | None, learned: "pd.Series[str]") -> tuple[pd.DataFrame, list[str]]:
    """The rows of `guard`, or of the written suites, that are not among the `learned` texts."""
    guard = guard or Labelled(
        pd.concat([behaviour_suite(), curt_suite()], ignore_index=True),
        ("The guard messages are model-written and model-labelled, and easier than real chat.",),
    )
    repeats = text_keys(guard.rows["text"]).isin(text_keys(learned))
    if repeats.all():
        raise BabelscopeError(
            "Every guard message is also one to learn, so nothing could show what broke. "
            "Guard with other messages."
        )
    note = f"Left out {counted(int(repeats.sum()), 'guard message')} that it learns."
    guard = guard.keeping(~repeats, note).with_languages()
    return guard.rows.assign(set=GUARD), list(guard.notes)


def _replay_rows(own: "pd.Series[str]", apart_from: "pd.Series[str]", seed: int) -> pd.DataFrame:
    """Messages whose scores are to stay: the user's `own`, and some that ship with the product."""
    starter = starter_sentences().drop(columns="topic").melt(value_name="text").assign(label=0)
    pools = [
        (written_messages(DATA / "written"), _WRITTEN_ROWS),
        (starter, _STARTER_ROWS),
        (own[own.str.strip() != ""].drop_duplicates().to_frame("text"), _OWN_ROWS),
    ]
    samples = [rows.sample(min(count, len(rows)), random_state=seed) for rows, count in pools]
    rows = pd.concat(samples, ignore_index=True)[["text", "label"]]
    rows = rows[~text_keys(rows["text"]).isin(text_keys(apart_from))]
    return rows.assign(text=rows["text"].str.strip().str[:_OWN_CHARACTERS])


def _cross_validated(
    pupil: Pupil, labelled: pd.DataFrame, replay: pd.DataFrame, seed: int, progress: Progress
) -> "pd.Series[bool]":
    """Whether each label comes right in a detector that was taught the other folds."""
    groups, distinct = pair_groups(labelled).factorize()
    folds = np.random.default_rng(seed).permutation(len(distinct))[groups] % _FOLDS
    verdicts = []
    for fold in range(_FOLDS):
        progress("Holding out your labels in turn", fold, _FOLDS)
        verdicts.append(
            right(pupil.taught(labelled[folds != fold], replay), labelled[folds == fold])
        )
    return pd.concat(verdicts)


def _staged(progress: Progress, stage: str) -> Progress:
    return lambda _, done, total: progress(stage, done, total)
