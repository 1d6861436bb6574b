"""`babelscope train` and `babelscope export`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from ..errors import BabelscopeError
from ..model.names import SCORING_MODEL
from ..progress import Progress
from ..training.settings import TrainingSettings
from . import options
from .console import say, showing_progress

if TYPE_CHECKING:
    import pandas as pd

    from ..evaluation import Labelled
    from ..teaching import Outcome

_FEWEST_TO_RETRAIN = 200  # of each label; fewer leave too few held out to calibrate on
_WORSE = 3  # an exit status apart from those of errors and of usage


def _setting(name: str, meaning: str) -> Any:
    return Option(help=f"{meaning} Default: the recipe's, or {getattr(TrainingSettings, name)}.")


def train(
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the detector.")],
    files: Annotated[list[str] | None, Argument(help="Files of labelled messages.")] = None,
    recipe: Annotated[
        str | None,
        Option(help="A TOML file of sources and settings; `detector` is the shipped one."),
    ] = None,
    data: Annotated[Path, Option(help="Holds the recipe's files, or receives them.")] = Path(),
    model: Annotated[
        str | None, _setting("model", "An encoder to start from, or a detector to teach.")
    ] = None,
    guard: Annotated[
        str | None,
        Option(help="Labelled messages that a detector must not get worse on. Default: built in."),
    ] = None,
    epochs: Annotated[
        float | None, _setting("epochs", "Passes over the messages, or a fraction of one.")
    ] = None,
    batch_size: Annotated[int | None, _setting("batch_size", "Messages in a step.")] = None,
    learning_rate: Annotated[float | None, _setting("learning_rate", "AdamW's peak rate.")] = None,
    max_tokens: Annotated[int | None, _setting("max_tokens", "Tokens read at once.")] = None,
    seed: Annotated[int | None, _setting("seed", "Fixes the split and the order.")] = None,
    export: Annotated[
        Path | None, Option(help="Also write a merged transformers checkpoint here.")
    ] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    device: options.Device = None,
) -> None:
    """Train a detector, or teach one your corrections. Exits with 3 if it got worse."""
    if not files and not recipe:
        raise BabelscopeError("There is nothing to train on. Name labelled files, or a --recipe.")
    from ..evaluation import labelled_file
    from ..model.adapter import is_adapter
    from ..model.hub import model_folder
    from ..tables import write_table
    from ..training import run
    from ..training.export import check_export, export_merged
    from ..training.recipe import SHIPPED_RECIPE, Recipe

    if export:
        check_export(export)
    run.check_output(output)
    plan = Recipe(TrainingSettings(), [])
    if recipe:
        plan = Recipe.read(SHIPPED_RECIPE if recipe == "detector" else Path(recipe))
    settings = options.overridden(
        plan.settings,
        model=model,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        max_tokens=max_tokens,
        seed=seed,
    )
    with showing_progress() as progress:
        tables = []
        for file in files or ():
            labelled = labelled_file(file, text_column, label_column)
            tables.append(labelled.rows)
            say(*labelled.notes)
        onward = is_adapter(model_folder(settings.model, progress))
        if guard and not onward:
            raise BabelscopeError(
                "--guard compares a detector with the one that it started from. Name that with "
                "--model, such as --model detector."
            )
        guarded = _guard(guard, text_column, label_column, progress) if guard else None
        tuned = any(value is not None for value in (epochs, batch_size, learning_rate))
        outcome: Outcome | None
        if onward and not recipe and not (tuned and _enough_to_retrain(tables)):
            if tuned:
                say(
                    f"With under {_FEWEST_TO_RETRAIN} messages of a label, only the head learns, "
                    "so --epochs, --batch-size and --learning-rate change nothing."
                )
            outcome = _teach(tables, settings, max_tokens, guarded, output, device, progress)
        else:
            tables = plan.tables(data, settings.seed, progress) + tables
            outcome = _fine_tune(tables, settings, onward, guarded, output, device, progress)
    if outcome:
        write_table(outcome.table, None)
        say(*outcome.details, outcome.headline)
        if outcome.worse:
            say(f"It is in {output}, for a closer look{', and not exported' if export else ''}.")
            raise Exit(_WORSE)
    say(f"Use it with --model {output}")
    if export:
        with showing_progress() as progress:
            export_merged(str(output), export, progress)


def _guard(
    name: str, text_column: str | None, label_column: str | None, progress: Progress
) -> "Labelled":
    from ..training.datasets import evaluation_set

    with suppress(BabelscopeError):  # the options may name columns of the training files alone
        if text_column or label_column:
            return evaluation_set(name, text_column, label_column, progress=progress)
    return evaluation_set(name, progress=progress)


def _enough_to_retrain(tables: "list[pd.DataFrame]") -> bool:
    counts = (sum((rows["label"] == label).sum() for rows in tables) for label in (0, 1))
    return bool(min(counts) >= _FEWEST_TO_RETRAIN)


def _teach(
    tables: "list[pd.DataFrame]",
    settings: TrainingSettings,
    max_tokens: int | None,
    guard: "Labelled | None",
    output: Path,
    device: str | None,
    progress: Progress,
) -> "Outcome":
    import pandas as pd

    from ..teaching import Pupil, teach
    from ..toxicity import Detector

    output.mkdir(parents=True, exist_ok=True)
    pupil = Pupil(Detector.load(settings.model, device=device, progress=progress), max_tokens)
    taught = teach(pupil, pd.concat(tables), guard, seed=settings.seed, progress=progress)
    taught.save(output)
    say(*taught.notes, f"It keeps the calibration, the kinds and the threshold, {pupil.threshold}.")
    return taught.outcome


def _fine_tune(
    tables: "list[pd.DataFrame]",
    settings: TrainingSettings,
    onward: bool,
    guard: "Labelled | None",
    output: Path,
    device: str | None,
    progress: Progress,
) -> "Outcome | None":
    """A detector that goes `onward` from another is compared with it."""
    from ..teaching import compared, guard_rows
    from ..toxicity import Detector
    from ..training import run
    from ..training.examples import prepare_examples

    examples = prepare_examples(tables, settings)
    unseen, notes = guard_rows(guard, examples.training["text"]) if onward else (None, [])
    learned, held_out = len(examples.training), len(examples.held_out)
    say(*examples.notes, *notes, f"Training on {learned:,} messages; {held_out:,} held out.")
    card = run.train(examples, settings, output, device=device, progress=progress, report=say)
    say(f"Held-out AUC {card.training['held_out_auc']:.3f}, threshold {card.threshold}.")
    if unseen is None:
        return None
    parent, new = (
        Detector.load(model, device=device, progress=progress) for model in (settings.model, output)
    )
    return compared(parent, new, examples.held_out, unseen, progress)


def export(
    output: Annotated[Path, Argument(help="A new folder for the checkpoint.")],
    model: Annotated[str, Option(help="detector, or a folder from `train`.")] = SCORING_MODEL,
) -> None:
    """Write a detector as a merged checkpoint that transformers.pipeline opens."""
    from ..training.export import export_merged

    with showing_progress() as progress:
        export_merged(model, output, progress)
