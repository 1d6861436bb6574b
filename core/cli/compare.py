"""`babelscope compare`."""

from typing import Annotated

from typer import Argument, Option

from ..model.names import DEFAULT_MODEL
from . import options
from .console import say, showing_progress


def compare(
    texts: Annotated[
        list[str], Argument(help="2 to 30 sentences, or - for one on each input line.")
    ],
    model: options.Model = DEFAULT_MODEL,
    pooling: options.Poolings = None,
    layers: options.Layers = None,
    baseline: Annotated[
        bool, Option(help="Add centred cosines, and each value's standing among unrelated pairs.")
    ] = True,
    max_tokens: options.MaxTokens = None,
    device: options.Device = None,
    output: options.Output = None,
) -> None:
    """The cosine of every pair of sentences, at every layer."""
    from ..data.export import check_output, write_table
    from ..data.readers import Source, read_table
    from ..experiments import compare as experiment
    from ..model.encoder import Encoder

    check_output(output)
    if texts == ["-"]:
        lines = read_table(Source("input.txt", Source.open("-").content)).frame["text"]
        texts = [line for line in lines if line.strip()]
    experiment.check_sentences(texts)
    with showing_progress() as progress:
        encoder = Encoder.load(model, device=device, progress=progress)
        views = encoder.views(options.words(pooling), options.layer_numbers(layers))
        comparison = experiment.compare(encoder, texts, max_tokens, progress)
        if baseline:
            comparison = comparison.against(experiment.reference_for(encoder, max_tokens, progress))
    say(*comparison.notes)
    table = comparison.table()
    write_table(table[table.set_index(["pooling", "layer"]).index.isin(views)], output)
