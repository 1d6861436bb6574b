"""What teaching gains and loses, on three public sources that the detector never learned.

    python -m benchmarks.teaching DATA_FOLDER [--model detector] [--draws 3]

The folder is a recipe's: it holds the sources, or receives them. Each gives 750 messages of up to
160 characters. A draw shuffles them, and teaches either the first 30 mistakes alone or the first
300 labels. The messages after those are the rest of the source. Changes are in points.

The method's settings were chosen on other rows of GermEval and ToxiFrench, and on two other
sources. Some rows of all three set the detector's threshold.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from babelscope.core import Detector
from babelscope.core.evaluation import in_test_split, labelled_file
from babelscope.core.progress import silent
from babelscope.core.teaching import CORRECTIONS, GUARD, Pupil, right, teach
from babelscope.core.training.examples import lottery
from babelscope.core.training.sources import provide

SOURCES = ("surge_toxicity", "toxifrench", "germeval2018")
ROWS, LONGEST = 750, 160
FEW, MANY = "30 corrections", "300 labels"


def sample(data: Path, source: str) -> pd.DataFrame:
    rows = labelled_file(str(provide(data, f"train/{source}.csv.gz", silent))).rows
    rows = rows[~in_test_split(rows) & (rows["text"].str.len() <= LONGEST)].drop_duplicates("text")
    return rows.loc[lottery(rows["text"], "teaching").sort_values().index].head(ROWS)


def measured(
    parent: Pupil, lesson: pd.DataFrame, rest: pd.DataFrame, others: pd.DataFrame
) -> dict[str, float]:
    started = time.process_time()
    taught = teach(parent, lesson)
    seconds = time.process_time() - started
    new, sets = taught.detector, taught.outcome.rows.groupby("set")[["before", "after"]].mean()
    before, after = (roc_auc_score(rest["label"], it.score(rest["text"])) for it in (parent, new))
    kinds = (new.kinds(others["text"]) - parent.kinds(others["text"])).abs()
    return {
        "corrections right, %": 100 * sets["after"][CORRECTIONS],
        "accuracy, rest": 100 * (right(new, rest).mean() - right(parent, rest).mean()),
        "accuracy, other sources": 100 * (right(new, others).mean() - right(parent, others).mean()),
        "accuracy, suites": 100 * (sets["after"][GUARD] - sets["before"][GUARD]),
        "AUC before, rest": before,
        "AUC after, rest": after,
        "kinds move by": kinds.to_numpy().mean(),
        "called worse, %": 100 * taught.outcome.worse,
        "CPU seconds": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="detector")
    parser.add_argument("--draws", type=int, default=3)
    arguments = parser.parse_args()

    parent = Pupil(Detector.load(arguments.model))
    starting = time.process_time()
    sources = {source: sample(arguments.data, source) for source in SOURCES}
    runs = {}
    for source, rows in sources.items():
        others = pd.concat(each for name, each in sources.items() if name != source)
        for draw in range(arguments.draws):
            shuffled = rows.sample(frac=1, random_state=draw)
            mistakes = np.flatnonzero(~right(parent, shuffled))[:30]
            split = shuffled.iloc[mistakes], shuffled.iloc[mistakes[-1] + 1 :]
            runs[FEW, source, draw] = measured(parent, *split, others)
            runs[MANY, source, draw] = measured(parent, shuffled[:300], shuffled[300:], others)
            print(f"{source}, draw {draw + 1} of {arguments.draws}", file=sys.stderr)

    results = pd.DataFrame(list(runs.values()), pd.MultiIndex.from_tuples(list(runs)))
    # Later runs find the replayed and guard messages read already.
    seconds = starting + results.pop("CPU seconds").iloc[0]
    means = results.groupby(level=[0, 1]).mean()
    print(f"Means of {arguments.draws} draws\n{means.round(3).T.to_string()}")
    elsewhere = results.loc[FEW].filter(like="accuracy")
    print(f"\nThe lowest change of accuracy in any draw of {FEW}\n{elsewhere.min().round(1)}")
    print(f"\nStarting, and teaching {FEW}, took {seconds:.0f} CPU seconds.")

    few, many = means.loc[FEW], means.loc[MANY]
    targets = {
        "80% of corrections come right": (few["corrections right, %"] >= 80).all(),
        "accuracy falls by at most a point": (few.filter(like="accuracy") >= -1).to_numpy().all(),
        "300 labels raise AUC": (many["AUC after, rest"] > many["AUC before, rest"]).all(),
    }
    for target, met in targets.items():
        print(f"{'Met' if met else 'MISSED'}: {target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
