"""`babelscope rudeness`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..errors import BabelscopeError
from ..model.names import BASE_MODEL, EXPLORING_MODEL
from . import options
from .console import say, showing_progress

if TYPE_CHECKING:
    from ..tables import Messages

_USUAL_MODELS = EXPLORING_MODEL, BASE_MODEL


class View(StrEnum):
    LAYERS = "layers"
    LANGUAGES = "languages"
    ALIGNMENT = "alignment"


class Pooling(StrEnum):
    MEAN = "mean"
    BOS = "bos"


def rudeness(
    file: Annotated[
        str | None, Argument(help="Labelled messages. Default: a model-written example.")
    ] = None,
    view: Annotated[
        View, Option(help="A row for each layer, each layer and language pair, or each model.")
    ] = View.LAYERS,
    trace: Annotated[
        list[str] | None,
        Option(help="Follow this message through the layers, in place of a view. Repeat for more."),
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(
            help=f"{options.MODEL_HELP} Several may be listed. Default: {','.join(_USUAL_MODELS)}."
        ),
    ] = None,
    pooling: Annotated[Pooling, Option(help="How a text's tokens become one.")] = Pooling.MEAN,
    samples: Annotated[
        int | None,
        Option(min=20, max=5000, help="The most messages of the file to use. Default: 1200."),
    ] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    language_column: options.LanguageColumn = None,
    id_column: Annotated[
        str | None, Option(help="The column whose value translations share, if the guess is wrong.")
    ] = None,
    seed: options.Seed = 0,
    device: options.Device = None,
    output: options.Output = None,
) -> None:
    """How well each layer holds rudeness, and whether it carries across languages."""
    import pandas as pd

    from ..model.encoder import Encoder
    from ..rudeness import (
        ALIGNMENT_LIMITS,
        USUAL_SIZE,
        alignment_table,
        example,
        method,
        sample_of,
        study_model,
    )
    from ..tables import check_output, write_table

    if trace and view != View.LAYERS:
        raise BabelscopeError("--trace has a table of its own. Leave out --view.")
    check_output(output, apart_from=[file] if file else [])
    tables = []
    with showing_progress() as progress:
        sample = example()
        if file:
            messages = _read(file, text_column, label_column, language_column)
            sample = sample_of(messages, id_column, samples or USUAL_SIZE, seed, progress)
        say(*sample.notes, method(sample))
        if view != View.LAYERS:
            sample.require(translations=view == View.ALIGNMENT)
        for name in options.names_or_paths(model) or _USUAL_MODELS:
            encoder = Encoder.load(name, device=device, progress=progress)
            study = study_model(encoder, sample, pooling.value, seed, progress)
            say(*study.notes)
            if trace:
                tables.append(study.paths(encoder, trace, progress))
            elif view == View.ALIGNMENT:
                tables.append(alignment_table(study.pairs))
            else:
                tables.append(study.layers if view == View.LAYERS else study.pairs)
    if view == View.ALIGNMENT:
        say(*ALIGNMENT_LIMITS)
    write_table(pd.concat(tables), output)


def _read(file: str, text: str | None, label: str | None, language: str | None) -> "Messages":
    from ..review import is_export, labelled_messages
    from ..rudeness import read_labelled
    from ..tables import Source, find_messages

    source = Source.open(file)
    table = read_labelled(source, list(filter(None, (text, label, language))))
    if is_export(table.frame):  # its decisions also beat a column of labels that is named
        messages = labelled_messages(source, text, label, language)
    else:
        messages = find_messages(source, table, text, label, language, labelled=True)
    say(*messages.notes)
    return messages
