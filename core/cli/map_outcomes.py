"""The three things that `babelscope map` can make, each as a table and as a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ..maps import (
    MapPlan,
    colour_by,
    draw_map,
    drop_in,
    film_figure,
    film_headline,
    map_figure,
    map_headline,
    map_page,
    offline_page,
    play_layers,
    trade_off,
    trade_off_figure,
    trade_off_headline,
    trust_line,
    with_details,
    with_typed,
)
from ..progress import Progress


@dataclass(frozen=True)
class Outcome:
    table: pd.DataFrame
    page: Callable[[], str]
    headline: str
    notes: Sequence[str]


def still(plan: MapPlan, colour: str, join: bool, add: list[str], progress: Progress) -> Outcome:
    drawn = draw_map(replace(plan, every_layer=False), progress)
    colouring = colour_by(colour, drawn.sentences, plan, progress)
    dropped = drop_in(drawn, dict.fromkeys(add), progress)
    notes = [*drawn.notes, *colouring.notes, *(note for each in dropped for note in each.notes)]
    return Outcome(
        with_typed(with_details(drawn, colouring, join=join), dropped),
        lambda: map_page(
            drawn, map_figure(drawn, colouring=colouring, join=join, dropped=dropped), colouring
        ),
        map_headline(drawn, colouring),
        [trust_line(drawn), *notes],
    )


def film(plan: MapPlan, colour: str, join: bool, progress: Progress) -> Outcome:
    played = play_layers(plan, progress)
    colouring = colour_by(colour, played.sentences, plan, progress)
    headline, notes = film_headline(played), [*played.notes, *colouring.notes]
    return Outcome(
        with_details(played, colouring, join=join),
        lambda: offline_page(
            film_figure(played, colouring=colouring, join=join), headline, plan, notes
        ),
        headline,
        notes,
    )


def by_layer(plan: MapPlan, progress: Progress) -> Outcome:
    curves = trade_off(plan, progress)
    headline = trade_off_headline(curves)
    return Outcome(
        curves.table,
        lambda: offline_page(trade_off_figure(curves), headline, plan, curves.notes),
        headline,
        curves.notes,
    )
