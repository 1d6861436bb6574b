"""`babelscope score` and `babelscope evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..model.names import DEFAULT_MODEL
from . import options
from .console import say, showing_progress

Threshold = Annotated[
    float | None, Option(min=0, max=1, help="Flag from this score up. Default: the model's own.")
]


def score(
    file: Annotated[str, Argument(help="A file of messages, or - for standard input.")],
    model: options.Model = DEFAULT_MODEL,
    threshold: Threshold = None,
    text_column: options.TextColumn = None,
    toxic_label: options.ToxicLabel = None,
    device: options.Device = None,
    output: options.Output = None,
) -> None:
    """Add `toxicity` and `flagged` to each row of a file."""
    from ..data.export import check_output, write_table
    from ..data.readers import Source, read_messages
    from ..moderation.detector import Detector
    from ..moderation.verdicts import with_verdicts

    check_output(output)
    messages = read_messages(Source.open(file), text_column=text_column)
    say(*messages.notes)
    with showing_progress() as progress:
        detector = Detector.load(model, device=device, toxic_label=toxic_label, progress=progress)
        scores = detector.score(messages.texts, progress=progress)
    table, notes = with_verdicts(
        messages.table.frame, scores, detector.threshold if threshold is None else threshold
    )
    say(*notes)
    write_table(table, output)


def evaluate(
    sets: Annotated[
        list[str] | None,
        Argument(help="Labelled files, `behaviour` (the default) or `everyday` (from Tatoeba)."),
    ] = None,
    model: options.Model = DEFAULT_MODEL,
    threshold: Threshold = None,
    mistakes: Annotated[Path | None, Option(help="Also write the misjudged messages here.")] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    toxic_label: options.ToxicLabel = None,
    device: options.Device = None,
    output: options.Output = None,
) -> None:
    """Measure a detector: overall, by language and by kind, with 95% intervals."""
    import pandas as pd

    from ..data.export import check_output, write_table
    from ..moderation import evaluation
    from ..moderation.datasets import evaluation_set
    from ..moderation.detector import Detector

    check_output(output)
    check_output(mistakes)
    with showing_progress() as progress:
        tables = []
        for name in dict.fromkeys(sets or ["behaviour"]):
            table, notes = evaluation_set(name, text_column, label_column, progress)
            tables.append(table)
            say(*notes)
        rows = pd.concat(tables, ignore_index=True)
        detector = Detector.load(model, device=device, toxic_label=toxic_label, progress=progress)
        rows["toxicity"] = detector.score(rows["text"], progress=progress)
    threshold = detector.threshold if threshold is None else threshold
    write_table(evaluation.evaluate(rows, threshold), output)
    if mistakes:
        write_table(evaluation.mistakes(rows, threshold), mistakes)
