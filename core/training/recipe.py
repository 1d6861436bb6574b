"""Recipes: TOML files that say which rows of which sources to train on, and with what settings."""

import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeVar

import pandas as pd

from ..errors import BabelscopeError, first_line
from ..progress import Progress
from ..tables import Source, read_messages
from ..toxicity.behaviour import behaviour_suite
from . import datasets
from .examples import lottery, text_keys
from .settings import TrainingSettings

SHIPPED_RECIPE = datasets.DATA / "recipe.toml"
Value = TypeVar("Value", bound=int)


@dataclass(frozen=True)
class Rule:
    label: int
    where: dict[str, list[str]]
    """Column to the values that it may hold."""
    take: int | list[int | Literal["all"]] | None = None
    """How many rows each stage takes. A stage goes on where the one before it stopped."""

    def taken(self, stage: int, available: int) -> list[int]:
        """Positions in the seeded order of the matching rows."""
        take = available if self.take is None else self.take
        listed = take if isinstance(take, list) else [take for _ in range(stage + 1)]
        counts = [available if count == "all" else count for count in listed]
        count = min(counts[stage], available) if stage < len(counts) else 0
        return [(sum(counts[:stage]) + step) % available for step in range(count)]


@dataclass(frozen=True)
class Ingredient:
    name: str
    origin: str
    licence: str
    rules: list[Rule]
    file: str | None = None
    """Relative to the data folder. Without it, `name` is one of the project's own sets."""
    rows: int | None = None
    repeat: int | list[int] = 1
    """How often an epoch shows each row, perhaps by stage. 0 leaves the source out."""
    everyday: bool | list[bool] = False
    """Ordinary text, of which the threshold may flag almost none; perhaps by stage."""


@dataclass(frozen=True)
class Recipe:
    settings: TrainingSettings
    sources: list[Ingredient]
    never_train_on: list[str] = field(default_factory=list)
    """Files in the data folder whose texts are removed from every source."""
    later_stages: list[TrainingSettings] = field(default_factory=list)
    """Each goes on from the detector that the stage before it made."""

    @property
    def stages(self) -> list[TrainingSettings]:
        return [self.settings, *self.later_stages]

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        try:
            fields = tomllib.loads(path.read_text(encoding="utf-8"))
            settings = TrainingSettings(**fields.pop("settings", {}))
            sources = [
                Ingredient(**source | {"rules": [Rule(**rule) for rule in source["rules"]]})
                for source in fields.pop("sources")
            ]
            later = [replace(settings, **changes) for changes in fields.pop("later_stages", [])]
            return cls(settings, sources, later_stages=later, **fields)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BabelscopeError(
                f"Cannot read the recipe {path} ({first_line(error)}). "
                f"Follow the example in {SHIPPED_RECIPE}."
            ) from error

    def tables(
        self, data: Path, seed: int, progress: Progress, stage: int = 0
    ) -> list[pd.DataFrame]:
        """The chosen rows of each source, with their labels as the rules give them."""
        if not self.sources:
            return []
        tests = [
            behaviour_suite(),
            *(_read_file(data / name) for name in self.never_train_on),
        ]
        forbidden = set(text_keys(pd.concat(tests)["text"]))
        tables = []
        for number, source in enumerate(self.sources):
            progress("Reading the sources", number, len(self.sources))
            if not (repeat := _in_stage(source.repeat, stage)):
                continue
            everyday = _in_stage(source.everyday, stage)
            rows = _read_source(source, data, progress)
            allowed = ~text_keys(rows["text"]).isin(forbidden) & ~datasets.in_test_split(rows)
            for rule in source.rules:
                chosen = _apply(rule, rows[allowed], source.name, seed, stage)
                tables.append(chosen.assign(source=source.name, repeat=repeat, everyday=everyday))
        return tables


def _read_file(path: Path) -> pd.DataFrame:
    messages = read_messages(Source.open(path))
    return messages.table.frame.assign(text=messages.texts, language=messages.languages)


def _read_source(source: Ingredient, data: Path, progress: Progress) -> pd.DataFrame:
    if source.file:
        rows = _read_file(data / source.file)
    elif source.name in datasets.WRITTEN:
        rows = datasets.supplement(source.name)
    elif source.name == "everyday":
        rows = datasets.everyday_sentences(for_training=True, progress=progress)
    elif source.name == "everyday_elsewhere":
        rows = datasets.everyday_elsewhere(progress)
    else:
        raise BabelscopeError(f"The recipe's source '{source.name}' has no file. Give it one.")
    if source.rows not in (None, len(rows)):
        raise BabelscopeError(
            f"'{source.name}' has {len(rows):,} rows where the recipe expects {source.rows:,}. "
            f"Rebuild it from {source.origin}, or correct the recipe."
        )
    return rows


def _apply(rule: Rule, rows: pd.DataFrame, source: str, seed: int, stage: int) -> pd.DataFrame:
    for column, values in rule.where.items():
        if column not in rows:
            raise BabelscopeError(
                f"'{source}' has no column '{column}'. Add it, or correct the recipe."
            )
        rows = rows[rows[column].astype(str).isin(map(str, values))]
    tickets = lottery(rows.get("pair_id", rows["text"]), f"take {seed}")
    chosen = rows.loc[tickets.sort_values(kind="stable").index[rule.taken(stage, len(rows))]]
    return chosen.filter(["text", "language", "kind", "pair_id"]).assign(label=rule.label)


def _in_stage(setting: Value | list[Value], stage: int) -> Value:
    """A list's last value holds for every stage after it."""
    return setting[min(stage, len(setting) - 1)] if isinstance(setting, list) else setting
