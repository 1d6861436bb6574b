"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Model = Annotated[str, Option(help="detector, xlm-r, mbert, minilm, a hub id or a folder.")]
Device = Annotated[
    str | None, Option(help="auto, cpu, cuda, cuda:N or mps. Default: BABELSCOPE_DEVICE, or auto.")
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", help="Write here, not to standard output. Its extension is the format."),
]
MaxTokens = Annotated[
    int | None, Option(help="Cut texts at this many tokens. Default: the model's own limit.")
]
Seed = Annotated[int, Option(min=0, help="Fixes every random choice.")]
TextColumn = Annotated[str | None, Option(help="The column of messages, if the guess is wrong.")]
LabelColumn = Annotated[str | None, Option(help="The column of labels, if the guess is wrong.")]
ToxicLabel = Annotated[
    str | None, Option(help="Which label of somebody else's classifier means rude.")
]
