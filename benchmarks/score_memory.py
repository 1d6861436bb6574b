"""Peak memory of `babelscope score` on a file, and on one ten times as long.

    python -m benchmarks.score_memory [ROWS]

Each run is the real command in a process of its own, with language detection and a CSV as output.
What could grow with the file is not in the model, so that is XLM-R's tokenizer on one thin random
block. The peer is the same file read whole and scored in one call.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import psutil

from babelscope.core.corpora.catalog import starter_sentences

_THIN_MODEL = """
import sys, transformers
from babelscope.core.model.names import location_of
base = location_of("xlm-r")
config = transformers.AutoConfig.from_pretrained(
    base, num_hidden_layers=1, hidden_size=8, num_attention_heads=1, intermediate_size=8,
    id2label={0: "toxic"},
)
transformers.XLMRobertaForSequenceClassification(config).save_pretrained(sys.argv[1])
transformers.AutoTokenizer.from_pretrained(base).save_pretrained(sys.argv[1])
"""
_WHOLE = """
import sys, pandas
from babelscope.core import Detector, LanguageDetector
rows = pandas.read_csv(sys.argv[1])
rows["toxicity"] = Detector.load(sys.argv[2]).score(rows["text"])
rows["language"] = LanguageDetector.load().detect(rows["text"])["language"]
rows.to_csv(sys.argv[3])
"""


def peak_megabytes(*arguments: str | Path) -> float:
    """The most resident memory that Python holds while it runs with these arguments."""
    process = subprocess.Popen([sys.executable, *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("A run failed.")
    return usage.ru_maxrss / (1e6 if psutil.MACOS else 1e6 / 1024)


def write_messages(path: Path, rows: int) -> None:
    """All different, in 16 languages."""
    sentences = starter_sentences().drop(columns="topic").to_numpy().ravel()
    texts = [f"{sentences[row % len(sentences)]} {row}" for row in range(rows)]
    pd.DataFrame({"id": range(rows), "text": texts}).to_csv(path, index=False)


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        file, model, output = (Path(scratch, name) for name in ("in.csv", "model", "out.csv"))
        subprocess.run([sys.executable, "-c", _THIN_MODEL, model], check=True)
        runs = {
            "babelscope score": (
                "-m",
                "babelscope.core.cli",
                "score",
                file,
                "--model",
                model,
                "-o",
                output,
            ),
            "read whole": ("-c", _WHOLE, file, model, output),
        }
        for name, arguments in runs.items():
            peaks = []
            for count in (rows, 10 * rows):
                write_messages(file, count)
                peaks.append(peak_megabytes(*arguments))
            short, long = peaks
            print(
                f"{name}: {short:,.0f} MB for {rows:,} rows, "
                f"{long:,.0f} MB for {10 * rows:,} ({long / short:.2f}×)",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
