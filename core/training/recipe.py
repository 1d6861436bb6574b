"""Recipes: TOML files that say which rows of which sources to train on, and with what settings."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ..errors import BabelscopeError, first_line
from ..evaluation import in_test_split
from ..model.folding import text_keys
from ..progress import Progress
from ..tables import Source, read_messages
from ..toxicity.behaviour import behaviour_suite, curt_suite
from ..toxicity.kinds import KINDS
from . import datasets
from .examples import lottery
from .settings import TrainingSettings
from .sources import provide

SHIPPED_RECIPE = datasets.DATA / "recipe.toml"


@dataclass(frozen=True)
class Rule:
    """A row belongs to the first rule that it matches."""

    label: int
    where: dict[str, list[str]] = field(default_factory=dict)
    """Column to the values that it may hold."""
    longest: int | None = None
    """In characters. Short rows teach more for the time that they take."""
    take: int | None = None
    """The size of a seeded sample."""
    repeat: int | None = None
    target: float | None = None
    """The score to learn, for rows that are only nearly what their label says."""
    kinds: dict[str, float] = field(default_factory=dict)
    """Ratings that all these rows have."""

    def matches(self, rows: pd.DataFrame) -> "pd.Series[bool]":
        lengths = rows["text"].str.len()
        matching = lengths <= (self.longest or lengths.max())
        for column, values in self.where.items():
            matching &= rows[column].astype(str).isin(map(str, values))
        return matching


@dataclass(frozen=True)
class Ingredient:
    name: str
    origin: str
    licence: str
    rules: list[Rule]
    file: str | None = None
    """Relative to the data folder. Without it, `name` is one of the project's own sets."""
    rows: int | None = None
    kinds: dict[str, str] = field(default_factory=dict)
    """Kind to the column that rates it from 0 to 1. An empty cell is unrated."""
    repeat: int = 1
    """How often an epoch shows each row."""
    everyday: bool = False
    """Ordinary text, of which the threshold may flag almost none."""
    left_out: bool = False
    """Never learned. It calibrates the scores, sets the threshold, and tells runs apart."""
    own_definition: bool = False
    """Its raters drew the line elsewhere, so training learns an offset for it."""

    def chosen(self, rows: pd.DataFrame, seed: int) -> Iterator[pd.DataFrame]:
        """Each rule's rows, as `prepare_examples` takes them."""
        needed = {*self.kinds.values(), *(column for rule in self.rules for column in rule.where)}
        if missing := sorted(needed - set(rows.columns)):
            raise BabelscopeError(
                f"'{self.name}' has no column '{missing[0]}'. Add it, or correct the recipe."
            )
        tickets = lottery(rows.get("pair_id", rows["text"]), f"take {seed}")
        rows = rows.loc[tickets.sort_values(kind="stable").index]
        for rule in self.rules:
            matching = rule.matches(rows)
            taken, rows = rows[matching].iloc[: rule.take], rows[~matching]
            ratings = {kind: pd.to_numeric(taken[name]) for kind, name in self.kinds.items()}
            yield taken.filter(["text", "language", "pair_id"]).assign(
                **ratings | rule.kinds,
                label=rule.label,
                target=rule.label if rule.target is None else rule.target,
                repeat=rule.repeat or self.repeat,
                source=self.name,
                everyday=self.everyday,
                left_out=self.left_out,
                own_definition=self.own_definition,
            )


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
            named = {kind for source in sources for kind in source.kinds}
            named |= {kind for source in sources for rule in source.rules for kind in rule.kinds}
            if unknown := named - set(KINDS):
                raise ValueError(f"{min(unknown)} is none of the kinds {', '.join(KINDS)}")
            return cls(settings, sources, **fields)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BabelscopeError(
                f"Cannot read the recipe {path} ({first_line(error)}). "
                f"Follow the example in {SHIPPED_RECIPE}."
            ) from error

    def tables(self, data: Path, seed: int, progress: Progress) -> list[pd.DataFrame]:
        """The chosen rows of each source, with their labels as the rules give them."""
        if not self.sources:
            return []
        tests = [behaviour_suite(), curt_suite()]
        tests += [_read_file(provide(data, name, progress)) for name in self.never_train_on]
        forbidden = set(text_keys(pd.concat(tests)["text"]))
        tables: list[pd.DataFrame] = []
        for number, source in enumerate(self.sources):
            progress("Reading the sources", number, len(self.sources))
            rows = _read_source(source, data, progress)
            # Not `isin`, which converts the whole set to Arrow strings for every source.
            allowed = ~text_keys(rows["text"]).map(forbidden.__contains__) & ~in_test_split(rows)
            tables += source.chosen(rows[allowed], seed)
        return tables


def _read_file(path: Path) -> pd.DataFrame:
    messages = read_messages(Source.open(path))
    return messages.table.frame.assign(text=messages.texts, language=messages.languages)


def _read_source(source: Ingredient, data: Path, progress: Progress) -> pd.DataFrame:
    if source.file:
        rows = _read_file(provide(data, source.file, progress))
    elif source.name == "written":
        rows = datasets.written()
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
