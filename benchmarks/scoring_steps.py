"""What each way of reading a message costs and catches, and what bfloat16 does to its score.

python -m benchmarks.scoring_steps FILE… [--rows 300]

The files hold labelled messages, of which each gives a random sample. Without the instructions,
bfloat16 is imitated: factors and results are rounded as the processor would round them.
"""

import argparse
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn.functional import linear

from babelscope.core import Detector
from babelscope.core.arrays import Floats
from babelscope.core.evaluation import labelled_file
from babelscope.core.model import matmul
from babelscope.core.model.loading import load_model
from babelscope.core.model.tokens import TokenIds, truncated
from babelscope.core.progress import Progress, silent

_NO_WINDOWS = patch("babelscope.core.toxicity.detector.windows", lambda i, n: [truncated(i, n)])
_NO_SECOND_LOOK = patch.multiple(
    "babelscope.core.toxicity.passages", needs_second_look=lambda _: [], few_sentences=lambda _: []
)


class Counting(Detector):
    """Runs each passage once, and notes which ones a way of reading asks for."""

    def __init__(self, bfloat16: bool) -> None:
        super().__init__("detector", load_model("detector", "cpu", silent, False), None, bfloat16)
        self.asked: set[TokenIds] = set()
        self._known: dict[TokenIds, Floats] = {}

    def _rated(self, groups: list[list[TokenIds]], progress: Progress, *_: str) -> list[Floats]:
        self.asked.update(*groups)
        new = list(self.asked - self._known.keys())
        self._known |= zip(new, super()._rated([new], progress)[0], strict=True)
        outputs = 1 + len(self.kind_names)
        return [np.reshape([self._known[ids] for ids in group], (-1, outputs)) for group in groups]


def measured(detector: Counting, rows: pd.DataFrame) -> tuple[Floats, dict[str, float]]:
    detector.asked.clear()
    ratings = detector.rate(rows["text"]).to_numpy()
    scores = ratings[:, 0]
    flagged = pd.Series(scores >= detector.threshold).groupby(rows["label"].to_numpy()).mean()
    return ratings, {
        "tokens": sum(map(len, detector.asked)),
        "auc": float(roc_auc_score(rows["label"], scores)),
        "recall": flagged[1],
        "false_alarms": flagged[0],
    }


def imitated(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return linear(states.float(), weight.float(), bias.float()).bfloat16()


def main(files: list[str], rows: int) -> None:
    exact, narrow = Counting(bfloat16=False), Counting(bfloat16=True)
    for file in files:
        table = labelled_file(file).for_testing().rows
        table = table.sample(min(rows, len(table)), random_state=0)
        measure = partial(measured, rows=table)
        found: dict[str, Any] = {}
        with _NO_SECOND_LOOK:
            with _NO_WINDOWS:
                found["first window"] = measure(exact)[1]
            found["all windows"] = measure(exact)[1]
        scores, found["and second looks"] = measure(exact)
        with patch.object(matmul, "linear", linear if matmul.has_bfloat16() else imitated):
            rounded, found["the same in bfloat16"] = measure(narrow)
        stay = ((scores >= exact.threshold) == (rounded >= exact.threshold))[:, 0].mean()
        print(file, pd.DataFrame(found).T.round(4), sep="\n")
        print(f"bfloat16 moves no score over {abs(scores - rounded).max():.4f}; {stay:.1%} stay.\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--rows", type=int, default=300)
    main(**vars(parser.parse_args()))
