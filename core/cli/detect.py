"""`babelscope detect`."""

from collections import Counter
from typing import Annotated

from typer import Argument, Option

from . import options
from .console import say, showing_progress

_MOST_NAMED = 8


def detect(
    file: Annotated[str, Argument(help="A file of messages, or - for standard input.")],
    languages: Annotated[
        str | None,
        Option(help="Choose only among these, such as en,fr,de."),
    ] = None,
    top: Annotated[
        bool, Option("--top", help="Add `candidates`: each row's three likeliest languages.")
    ] = False,
    text_column: options.TextColumn = None,
    output: options.Output = None,
) -> None:
    """Add `language` and `confidence` to each row of a file, writing as it goes."""
    from ..language import LanguageDetector, findings
    from ..tables import (
        Source,
        check_output,
        renaming_notes,
        stream_messages,
        table_writer,
        with_columns,
    )

    check_output(output)
    chunks = stream_messages(Source.open(file), text_column=text_column, output=output)
    counts: Counter[str] = Counter()
    with showing_progress() as progress:
        detector = LanguageDetector.load(progress=progress)
        candidates = detector.codes_of(options.words(languages) or None)
        with table_writer(output, say) as writer:
            for chunk in chunks:
                progress("Detecting languages", counts.total(), chunk.rows_in_file)
                found = findings(detector.probabilities(chunk.texts, candidates=candidates), top)
                rows = chunk.table.frame
                say(*chunk.notes, *renaming_notes([] if counts else rows.columns, found.columns))
                writer.write(
                    with_columns(rows, {name: found[name].array for name in found.columns})
                )
                counts.update(found["language"])
    if counts:
        commonest = [f"{code} {count:,}" for code, count in counts.most_common(_MOST_NAMED)]
        say(f"Found: {', '.join(commonest)}{', …' if len(counts) > _MOST_NAMED else '.'}")
