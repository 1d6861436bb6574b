"""Peak memory of a retrieval run beyond its model, beside holding the whole score matrix.

    python -m benchmarks.ranking_memory [PAIRS]

Memory depends on the vectors' width and number, not on their meaning, so the model is XLM-R's
tokenizer and width with one thin random block: it embeds 50,000 texts in about a minute.
Everything else is the product's own path: cache, corrections, both experiments, float64.
One layer is ranked, as a pool this large is read and ranked one layer at a time.
"""

import os
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import transformers

from babelscope.core import Encoder
from babelscope.core.corpora.own_files import open_corpus
from babelscope.core.model.loading import load_model
from babelscope.core.model.names import location_of
from babelscope.core.progress import silent
from babelscope.core.retrieval import CORRECTIONS, RetrievalPlan, run_retrieval


def peak_growth(work: Callable[[], object]) -> float:
    """By how many GB the process's resident memory grows at most while `work` runs."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    work()
    done.set()
    return (max(sizes) - sizes[0]) / 1e9


def thin_model(folder: Path) -> str:
    base = location_of("xlm-r")
    config = transformers.AutoConfig.from_pretrained(base, num_hidden_layers=1, intermediate_size=8)
    transformers.XLMRobertaModel(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(base).save_pretrained(folder)
    return str(folder)


def main(pairs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BABELSCOPE_CACHE"] = scratch
        sides = {
            "en": [f"room {n}" for n in range(pairs)],
            "fr": [f"salle {n}" for n in range(pairs)],
        }
        pd.DataFrame(sides).to_csv(file := f"{scratch}/pairs.csv", index=False)
        encoder = Encoder.load(thin_model(Path(scratch) / "model"))
        # Weights are mapped from their file. Reading them all now counts them as the model's.
        for weights in load_model(encoder.name, None, silent).backbone.parameters():
            weights.sum()
        plan = RetrievalPlan(
            corpora=(open_corpus(file),),
            models=(encoder.name,),
            samples=pairs,
            poolings=("mean",),
            layers=(1,),
            corrections=CORRECTIONS,
            mixed=True,
        )
        ours = peak_growth(lambda: [run.table([10], mixed=True) for run in run_retrieval(plan)])
        sources, targets = (encoder.embed(side, layers=[1])[:, 0] for side in sides.values())
        whole = peak_growth(lambda: (sources @ np.concatenate([targets, sources]).T).argmax(axis=1))
    print(f"{pairs:,} pairs: {ours:.2f} GB, {ours / whole:.2f}× the whole matrix's {whole:.2f} GB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 25_000)
