from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
from rich.console import Console

from ...errors import BabelscopeError
from .data import LANGUAGES, PRIOR, read_sentences, written_chat
from .fitting import Settings, train


def main(output: Annotated[Path, typer.Argument(help="The .safetensors file to write.")]) -> None:
    """Train the language head. XLM-R, Tatoeba and NTREX are downloaded if need be."""
    console = Console(stderr=True)
    with console.status("Starting") as status:

        def progress(stage: str, done: float, total: float) -> None:
            status.update(f"{stage}: {done / total:.0%}" if total else stage)

        try:
            sentences = pd.concat([read_sentences(LANGUAGES, progress), written_chat()])
            head = train(sentences, PRIOR, Settings(), progress)
            head.write(output)
        except (BabelscopeError, OSError) as error:
            raise SystemExit(f"Error: {error}") from error
    loss = head.training["held_out_log_loss"]
    console.print(f"{len(LANGUAGES)} languages; held-out log loss {loss}.")


if __name__ == "__main__":
    typer.run(main)
