"""Every speed and memory figure, each beside its peer, in turn. Run it on a quiet machine.

    python -m benchmarks.speed [PART…] [--chat FILE…] [--corpus ntrex]

The gpu part runs wherever CUDA is present, and is skipped elsewhere.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from .measuring import HEADER, Row

PARTS = ("embed", "typed", "score", "loaded", "tsne", "memory", "browser", "gpu")


def rows_of(part: str, chat: list[Path], corpus: str) -> Iterator[Row]:
    # Imported here, as the processes that are measured import this module too.
    import torch

    from babelscope.core.model.matmul import has_bfloat16

    from . import browser, embedding, memory, projection, scoring

    match part:
        case "embed":
            yield from embedding.corpus_rows("cpu", corpus)
            if has_bfloat16():
                yield from embedding.corpus_rows("cpu", corpus, half=True)
        case "typed":
            yield from embedding.typed_rows()
        case "score":
            yield from scoring.process_rows(chat)
        case "loaded":
            yield from scoring.loaded_rows(chat)
        case "tsne":
            yield from projection.projection_rows()
        case "memory":
            yield from memory.memory_rows()
        case "browser":
            yield from browser.browser_rows()
        case "gpu" if torch.cuda.is_available():
            print(f"| **{torch.cuda.get_device_name()}** |")
            yield from embedding.corpus_rows("cuda", corpus)
            yield from embedding.corpus_rows("cuda", corpus, half=True)
            yield from embedding.half_precision_rows("cuda")
            yield from scoring.loaded_rows(chat, "cuda")
        case "gpu":
            print("There is no CUDA GPU, so its rows are skipped.", file=sys.stderr)


def main(parts: list[str], chat: list[Path], corpus: str) -> None:
    os.environ |= {"BABELSCOPE_DEVICE": "cpu", "BABELSCOPE_HALF": ""}
    print(HEADER)
    for part in parts or PARTS:
        for row in rows_of(part, chat, corpus):
            print(row, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Any of {', '.join(PARTS)}. Default: all.")
    parser.add_argument("--chat", nargs="+", type=Path, default=[], help="Files of real messages.")
    parser.add_argument("--corpus", choices=["tatoeba", "ntrex"], default="tatoeba")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part '{unknown.pop()}'. Choose from {', '.join(PARTS)}.")
    main(**vars(arguments))
