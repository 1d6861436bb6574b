"""`babelscope score` and `babelscope evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import BabelscopeError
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
    """Add `toxicity`, `flagged`, `language` and the kinds to each row, writing as it goes."""
    from ..tables import Source, check_output, stream_messages, table_writer
    from ..toxicity.detector import Detector
    from ..toxicity.verdicts import Tally, judged_rows

    check_output(output)
    chunks = stream_messages(
        Source.open(file), text_column=text_column, language_column=language_column, output=output
    )
    with showing_progress() as progress:
        detector = Detector.load(model, device=device, toxic_label=toxic_label, progress=progress)
        tally = Tally(detector.threshold if threshold is None else threshold)
        with table_writer(output, say) as writer:
            for rows in judged_rows(chunks, detector, tally.threshold, progress, say):
                writer.write(rows)
                tally.add(rows["toxicity"].to_numpy())
    say(*tally.notes())


def evaluate(
    sets: Annotated[
        list[str] | None,
        Argument(help="Labelled files, `behaviour` (the default), `curt` or `everyday`."),
    ] = None,
    model: options.Model = SCORING_MODEL,
    threshold: Threshold = None,
    mistakes: Annotated[Path | None, Option(help="Also write the misjudged messages here.")] = None,
    surface: Annotated[
        bool,
        Option("--surface", help="Measure instead how many verdicts survive a change of typing."),
    ] = False,
    scores_column: Annotated[
        str | None,
        Option(help="Measure the scores in this column, such as a vendor's, and no model."),
    ] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    language_column: options.LanguageColumn = None,
    toxic_label: options.ToxicLabel = None,
    device: options.Device = None,
    output: options.Output = None,
) -> None:
    """Measure a detector: overall, by language and by kind, with 95% intervals."""
    import numpy as np
    import pandas as pd

    from ..tables import check_output, write_table
    from ..toxicity import evaluation
    from ..toxicity.detector import UNCALIBRATED_THRESHOLD, Detector
    from ..toxicity.surface import surface_check
    from ..training.datasets import evaluation_set

    check_output(output, apart_from=sets or ())
    check_output(mistakes, apart_from=[*(sets or ()), output])
    if surface and scores_column:
        raise BabelscopeError("--surface scores changed messages, so it needs a model.")
    with showing_progress() as progress:
        columns = text_column, label_column, language_column
        names = dict.fromkeys(sets or ["behaviour"])
        chosen = [evaluation_set(name, *columns, progress=progress) for name in names]
        say(*(note for each in chosen for note in each.notes))
        rows = pd.concat([each.rows for each in chosen], ignore_index=True)
        if scores_column:
            rows["toxicity"] = np.concatenate([each.scores(scores_column) for each in chosen])
            threshold = UNCALIBRATED_THRESHOLD if threshold is None else threshold
            table = evaluation.evaluate(rows, threshold)
        else:
            detector = Detector.load(
                model, device=device, toxic_label=toxic_label, progress=progress
            )
            threshold = detector.threshold if threshold is None else threshold
            kinds = detector.rate(rows["text"], progress=progress)
            rows["toxicity"] = kinds.pop("toxicity")
            if surface:
                table = surface_check(detector, rows, threshold, progress)
            else:
                table = evaluation.evaluate(rows, threshold, kinds)
    write_table(table, output)
    if mistakes:
        others = [each.others.reindex(each.rows.index) for each in chosen]
        wrong = evaluation.mistakes(rows, threshold, pd.concat(others, ignore_index=True))
        write_table(wrong, mistakes)
