"""The map, its film, and its curves by layer."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from cachetools import LRUCache

from babelscope.core.maps import (
    METHODS,
    Colouring,
    Dropped,
    LanguageMap,
    MapPlan,
    by_language,
    colour_by,
    draw_map,
    drop_in,
    dropped_headline,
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
from babelscope.core.progress import Progress
from babelscope.pages.map import panel
from babelscope.pages.map.chart import show_map
from babelscope.pages.widgets import display, jobs
from babelscope.pages.widgets.chart import footnote_for, show_chart
from babelscope.pages.widgets.downloads import download_button

Result = TypeVar("Result")

_MOST_POINTS = 30_000  # a map of the usual size and its figure, at every layer of both poolings
_FEWEST_KEPT = 6
_HEIGHT = 430
_TERMS = "layer", "vector", "neighbours"
_FADED = "<style>.st-key-language-map, .st-key-map-trust {opacity: 0.35}</style>"


@dataclass(frozen=True)
class _Scene:
    drawn: LanguageMap
    colouring: Colouring
    dropped: tuple[Dropped, ...]


def still(plan: MapPlan, weights: str, colour: str, join: bool) -> None:
    top = st.container()
    picture, side = st.columns([7, 3], gap="medium")
    with side:
        typed, words = panel.typed_sentences(), panel.search_words()
    with top:
        current = _scene(plan, weights, colour, typed)
    # Until a map is ready the one before it stays, faded, so that the screen is never blank.
    scene: _Scene | None = current or st.session_state.get("map_scene")
    st.session_state["map_scene"] = scene
    if scene is None:
        return
    drawn, chosen = scene.drawn, None
    found = drawn.search(words) if words else None
    if found is not None:
        with side:
            chosen = panel.match_picker(drawn, words, found)
    look: dict[str, Any] = {"colouring": scene.colouring, "join": join, "dropped": scene.dropped}
    figure = _kept(
        drawn.plan,
        (drawn, scene.colouring.by, scene.dropped, join, words, chosen),
        lambda: map_figure(drawn, _HEIGHT, found=found, chosen=chosen, **look),
    )
    with picture:
        selected = show_map(figure, _footnote(drawn.plan, METHODS[drawn.projection.method]))
    table = with_details(drawn, scene.colouring, join=join)
    trust = st.container()
    with side:
        if len(selected) > 1:
            panel.show_selection(table.iloc[selected])
        elif selected or chosen is not None:
            panel.show_point(drawn, selected[0] if selected else chosen or 0, quote=bool(selected))
        elif scene.dropped:
            panel.show_typed(drawn, scene.dropped)
        else:
            panel.show_hint(drawn.plan.dimensions == 2)
            trust = side  # in sight on a projector, while there is room
    with trust.container(key="map-trust"):
        st.caption(
            f"**How far to trust it**  \n{trust_line(drawn)} The sizes of clusters and "
            "the gaps between them mean little."
        )
    if not current:
        st.html(_FADED)
        return
    alone = ["No two sentences here are translations."] if join and not drawn.translations else []
    display.terms(*_TERMS, "shuffled", *dict.fromkeys(["PCA", METHODS[drawn.projection.method]]))
    display.notes([*drawn.notes, *scene.colouring.notes, *alone])
    _exports(
        lambda: with_typed(table, scene.dropped),
        lambda: map_page(drawn, map_figure(drawn, **look), scene.colouring),
        "language-map",
    )


def film(plan: MapPlan, weights: str, colour: str, join: bool) -> None:
    played = _finished("map", plan, ("film", weights), partial(play_layers, plan))
    if played is None:
        return
    colouring = _colouring(colour, played.sentences, played.plan, weights)
    headline, notes = film_headline(played), [*played.notes, *colouring.notes]
    figure = _kept(
        plan,
        (played, colouring.by, join),
        lambda: film_figure(played, _HEIGHT - 10, colouring=colouring, join=join),
    )
    display.answer(headline)
    footnote = _footnote(plan, METHODS[plan.method])
    show_chart(figure, "language-film", "The language map, layer by layer", footnote=footnote)
    st.caption("Each layer's map grows out of the one before, so that points glide.")
    display.terms(*_TERMS, "shuffled", "trustworthiness")
    display.notes(notes)
    _exports(
        lambda: with_details(played, colouring, join=join),
        lambda: offline_page(figure, headline, plan, notes),
        "language-map-layers",
    )


def curves(plan: MapPlan, weights: str) -> None:
    # These need no projection, so its settings are kept out of the job's key.
    plan = replace(plan, method="pca", dimensions=2, perplexity=MapPlan.perplexity)
    measured = _finished("map", plan, ("curves", weights), partial(trade_off, plan))
    if measured is None:
        return
    headline, figure = trade_off_headline(measured), trade_off_figure(measured, 380)
    display.answer(headline)
    title = "Language against meaning, layer by layer"
    show_chart(figure, "language-and-retrieval", title, footnote=_footnote(plan))
    display.terms(*_TERMS, "guessing")
    display.notes(measured.notes)
    _exports(
        lambda: measured.table,
        lambda: offline_page(figure, headline, plan, measured.notes),
        "language-and-retrieval",
    )


def _scene(plan: MapPlan, weights: str, colour: str, typed: dict[str, str | None]) -> _Scene | None:
    """Shows the answer, or how the work is going. None until the map is ready."""
    drawn = _finished("map", plan, ("still", weights), partial(draw_map, plan))
    if drawn is None:
        return None
    colouring = _colouring(colour, drawn.sentences, plan, weights)
    dropped: list[Dropped] = []
    if typed:
        key, work = (weights, *typed.items()), partial(drop_in, drawn, typed)
        dropped = _finished("map-typed", plan, key, work) or []
    if dropped:
        display.answer(dropped_headline(drawn, dropped[-1]))
    else:
        display.answer(map_headline(drawn, colouring))
    return _Scene(drawn, colouring, tuple(dropped))


def _colouring(colour: str, sentences: pd.DataFrame, plan: MapPlan, weights: str) -> Colouring:
    """By language for as long as the one asked for is not ready."""
    work = partial(colour_by, colour, sentences, plan)
    if colour != "toxicity":  # the only one that runs a model
        return work()
    # Colours follow the sentences, wherever in the model these are mapped.
    anywhere = replace(plan, layer=0, pooling=MapPlan.pooling, remove_language=False)
    return _finished("map-colours", anywhere, weights, work) or by_language(sentences)


def _footnote(plan: MapPlan, *settings: str) -> str:
    if plan.remove_language:
        settings += ("each language's mean removed",)
    sentences = " and ".join(corpus.title for corpus in plan.corpora)
    return f"{footnote_for([plan.model], *settings, pooling=plan.pooling)} Sentences: {sentences}."


def _exports(table: Callable[[], pd.DataFrame], page: Callable[[], str], name: str) -> None:
    about = "One file that opens without a network or Babelscope."
    download_button("Download HTML", page, f"{name}.html", help=about)
    fold = st.expander("Table", key="map_table", on_change="rerun")
    if fold.open:
        with fold:
            display.table(table(), name, languages=["language"])


def _kept(plan: MapPlan, key: Hashable, make: Callable[[], Result]) -> Result:
    """What `make` gives, kept so that going back to a layer costs nothing. None is not kept."""
    recent: LRUCache[Hashable, tuple[int, Any]] = st.session_state.setdefault(
        "map_memory", LRUCache(_MOST_POINTS, getsizeof=itemgetter(0))
    )
    result: Result = recent[plan, key][1] if (plan, key) in recent else make()
    if result is not None:
        points = max(1, plan.samples * len(plan.languages))
        recent[plan, key] = min(points, _MOST_POINTS // _FEWEST_KEPT), result
    return result


def _finished(
    name: str, plan: MapPlan, key: Hashable, work: Callable[[Progress], Result]
) -> Result | None:
    """Like `jobs.finished`. Going back to a kept result also ends the job that it replaces."""
    job = plan, key
    if (earlier := st.session_state.get(f"{name}-job", job)) != job:
        jobs.forget(name, earlier)
    st.session_state[f"{name}-job"] = job
    return _kept(plan, (name, key), lambda: jobs.finished(name, job, work))
