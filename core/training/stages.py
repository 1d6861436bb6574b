"""Training by a recipe, whose stages each go on from the detector of the one before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ..progress import Progress
from .examples import Examples, prepare_examples
from .recipe import Recipe
from .settings import TrainingSettings


@dataclass(frozen=True)
class Stage:
    examples: Examples
    settings: TrainingSettings
    output: Path


def plan_stages(
    recipe: Recipe, data: Path, own: Sequence[pd.DataFrame], output: Path, progress: Progress
) -> Iterator[Stage]:
    """The last stage writes to `output`, and the others to folders in it. All get `own` tables."""
    learned: set[str] = set()
    held_out = []
    model = recipe.settings.model
    for number, settings in enumerate(recipe.stages):
        tables = recipe.tables(data, settings.seed, progress, number)
        examples = prepare_examples([*tables, *own], settings, learned)
        learned |= set(examples.training["key"])
        held_out.append(examples.held_out)
        folder = output / f"stage-{number + 1}"
        if number == len(recipe.later_stages):
            # So that a short last stage is still calibrated on every kind of text.
            rows = pd.concat(held_out[::-1], ignore_index=True).drop_duplicates("key")
            examples, folder = replace(examples, held_out=rows[~rows["key"].isin(learned)]), output
        yield Stage(examples, replace(settings, model=model), folder)
        model = str(folder.resolve())
