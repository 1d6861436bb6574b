from pathlib import Path
from typing import Annotated

import typer

from ...cli.console import say, showing_progress
from ...errors import BabelscopeError
from .data import LANGUAGES, PRIOR, read_sentences
from .fitting import Settings, train


def main(output: Annotated[Path, typer.Argument(help="The .safetensors file to write.")]) -> None:
    """Train the language head on Tatoeba and NTREX, which are downloaded if need be."""
    try:
        with showing_progress() as progress:
            head = train(read_sentences(LANGUAGES, progress), PRIOR, Settings(), progress)
    except BabelscopeError as error:
        raise SystemExit(f"Error: {error}") from error
    head.write(output)
    say(f"{len(LANGUAGES)} languages; held-out log loss {head.training['held_out_log_loss']}.")


if __name__ == "__main__":
    typer.run(main)
