"""Recipes: TOML files that say which rows of which sources to train on, and with what settings."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ...data.readers import Source, read_messages
from ...errors import BabelscopeError, first_line
from ...progress import Progress
from ..datasets import DATA, behaviour_suite, everyday_sentences, in_test_split, supplement
from .examples import lottery, text_keys
from .settings import TrainingSettings

SHIPPED_RECIPE = DATA / "recipe.toml"


@dataclass(frozen=True)
class Rule:
    label: int
    where: dict[str, list[str]]
    """Column to the values that it may hold."""
    take: int | None = None


@dataclass(frozen=True)
class Ingredient:
    name: str
    origin: str
    licence: str
    rules: list[Rule]
    file: str | None = None
    """Relative to the data folder. Without it, `name` is `supplement` or `everyday`."""
    rows: int | None = None
    repeat: int = 1


@dataclass(frozen=True)
class Recipe:
    settings: TrainingSettings
    sources: list[Ingredient]
    never_train_on: list[str] = field(default_factory=list)
    """Files in the data folder whose texts are removed from every source."""

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        try:
            fields = tomllib.loads(path.read_text(encoding="utf-8"))
            settings = TrainingSettings(**fields.pop("settings", {}))
            sources = [
                Ingredient(**source | {"rules": [Rule(**rule) for rule in source["rules"]]})
                for source in fields.pop("sources")
            ]
            return cls(settings, sources, **fields)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BabelscopeError(
                f"Cannot read the recipe {path} ({first_line(error)}). "
                f"Follow the example in {SHIPPED_RECIPE}."
            ) from error

    def tables(self, data: Path, seed: int, progress: Progress) -> list[pd.DataFrame]:
        """The chosen rows of each source, with their labels as the rules give them."""
        tests = [behaviour_suite(), *(_read_file(data / name) for name in self.never_train_on)]
        forbidden = set(text_keys(pd.concat(tests)["text"]))
        tables = []
        for number, source in enumerate(self.sources):
            progress("Reading the sources", number, len(self.sources))
            rows = _read_source(source, data, progress)
            allowed = ~text_keys(rows["text"]).isin(forbidden) & ~in_test_split(rows)
            for rule in source.rules:
                chosen = _apply(rule, rows[allowed], source.name, seed)
                tables.append(chosen.assign(source=source.name, repeat=source.repeat))
        return tables


def _read_file(path: Path) -> pd.DataFrame:
    messages = read_messages(Source.open(path))
    return messages.table.frame.assign(text=messages.texts, language=messages.languages)


def _read_source(source: Ingredient, data: Path, progress: Progress) -> pd.DataFrame:
    if source.file:
        rows = _read_file(data / source.file)
    elif source.name == "supplement":
        rows = supplement()
    elif source.name == "everyday":
        rows = everyday_sentences(for_training=True, progress=progress)
    else:
        raise BabelscopeError(f"The recipe's source '{source.name}' has no file. Give it one.")
    if source.rows not in (None, len(rows)):
        raise BabelscopeError(
            f"'{source.name}' has {len(rows):,} rows where the recipe expects {source.rows:,}. "
            f"Rebuild it from {source.origin}, or correct the recipe."
        )
    return rows


def _apply(rule: Rule, rows: pd.DataFrame, source: str, seed: int) -> pd.DataFrame:
    for column, values in rule.where.items():
        if column not in rows:
            raise BabelscopeError(
                f"'{source}' has no column '{column}'. Add it, or correct the recipe."
            )
        rows = rows[rows[column].astype(str).isin(map(str, values))]
    tickets = lottery(rows.get("pair_id", rows["text"]), f"take {seed}")
    chosen = rows.loc[tickets.sort_values(kind="stable").index[: rule.take]]
    return chosen.filter(["text", "language", "kind", "pair_id"]).assign(label=rule.label)
