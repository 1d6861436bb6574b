"""`babelscope score` and `babelscope evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..model.names import SCORING_MODEL
from . import options
from .console import say, showing_progress

Threshold = Annotated[
    float | None, Option(min=0, max=1, help="Flag from this score up. Default: the model's own.")
]


def score(
    file: Annotated[str, Argument(help="A file of messages, or - for standard input.")],
    model: options.Model = SCORING_MODEL,
    threshold: Threshold = None,
    text_column: options.TextColumn = None,
    language_column: options.LanguageColumn = None,
    toxic_label: options.ToxicLabel = None,
    device: options.Device = None,
    output: options.Output = None,
) -> None:
    """Add `toxicity`, `flagged` and `language` to each row of a file, writing as it goes."""
    from ..tables import Source, check_output, is_being_read, stream_messages, table_writer
    from ..toxicity.detector import Detector
    from ..toxicity.verdicts import Tally, judged_rows

    check_output(output)
    chunks = stream_messages(
        Source.open(file), text_column=text_column, language_column=language_column
    )
    with showing_progress() as progress:
        detector = Detector.load(model, device=device, toxic_label=toxic_label, progress=progress)
        tally = Tally(detector.threshold if threshold is None else threshold)
        with table_writer(output) as writer:
            try:
                for rows in judged_rows(chunks, detector, tally.threshold, progress, say):
                    writer.write(rows)
                    tally.add(rows["toxicity"].to_numpy())
            except KeyboardInterrupt:
                if output and is_being_read(output):
                    say(f"Stopped. {file} is unchanged.")
                else:
                    say(f"Stopped. The first {tally.rows:,} rows are written.")
                raise
    say(*tally.notes())


def evaluate(
    sets: Annotated[
        list[str] | None,
        Argument(help="Labelled files, `behaviour` (the default) or `everyday` (from Tatoeba)."),
    ] = None,
    model: options.Model = SCORING_MODEL,
    threshold: Threshold = None,
    mistakes: Annotated[Path | None, Option(help="Also write the misjudged messages here.")] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    language_column: options.LanguageColumn = None,
    toxic_label: options.ToxicLabel = None,
    device: options.Device = None,
    output: options.Output = None,
) -> None:
    """Measure a detector: overall, by language and by kind, with 95% intervals."""
    import pandas as pd

    from ..tables import check_output, write_table
    from ..toxicity import evaluation
    from ..toxicity.detector import Detector
    from ..training.datasets import evaluation_set

    check_output(output)
    check_output(mistakes)
    with showing_progress() as progress:
        tables = []
        for name in dict.fromkeys(sets or ["behaviour"]):
            table, notes = evaluation_set(
                name, text_column, label_column, progress, language_column
            )
            tables.append(table)
            say(*notes)
        rows = pd.concat(tables, ignore_index=True)
        detector = Detector.load(model, device=device, toxic_label=toxic_label, progress=progress)
        rows["toxicity"] = detector.score(rows["text"], progress=progress)
    threshold = detector.threshold if threshold is None else threshold
    write_table(evaluation.evaluate(rows, threshold), output)
    if mistakes:
        write_table(evaluation.mistakes(rows, threshold), mistakes)
