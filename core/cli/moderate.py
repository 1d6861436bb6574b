"""`babelscope score`."""

from concurrent.futures import ThreadPoolExecutor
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
    """Add `toxicity`, `flagged`, `language` and the kinds to each row, writing as it goes."""
    from ..language import LanguageDetector
    from ..runtime.jobs import long_job
    from ..tables import Source, check_output, check_write_back, read_messages, write_chunks
    from ..toxicity.detector import Detector
    from ..toxicity.disguises.words import LISTS, word_list
    from ..toxicity.verdicts import Tally, judged_rows

    check_output(output)
    source = Source.open(file)
    messages = read_messages(source, text_column=text_column, language_column=language_column)
    check_write_back(source, messages.table, output)
    with showing_progress() as progress, long_job():
        with ThreadPoolExecutor() as meanwhile:
            meanwhile.submit(LanguageDetector.load)  # while PyTorch starts
            meanwhile.map(word_list, LISTS)
            detector = Detector.load(
                model, device=device, toxic_label=toxic_label, progress=progress
            )
        tally = Tally(detector.threshold if threshold is None else threshold)
        chunks = judged_rows(messages, detector, tally.threshold, progress, say)
        write_chunks(map(tally.counted, chunks), output, say)
    say(*tally.notes())
