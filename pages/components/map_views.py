"""The map, its film, and its curves by layer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.charts.language_map import map_figure, rows_at
from core.charts.map_layers import film_figure, trade_off_figure
from core.charts.map_page import map_page, offline_page
from core.experiments.maps import headlines
from core.experiments.maps.colours import Colouring, by_language, colour_by
from core.experiments.maps.drawing import LanguageMap, MapPlan, draw_map
from core.experiments.maps.layers import play_layers, trade_off
from core.experiments.maps.tables import with_details, with_typed
from core.experiments.maps.typed import Dropped, drop_in

from . import display, jobs, map_panel
from .chart import show_chart

_HEIGHT = 430
_FADED = "<style>.st-key-language-map, .st-key-map-trust {opacity: 0.35}</style>"


@dataclass(frozen=True)
class _Scene:
    drawn: LanguageMap
    colouring: Colouring
    dropped: tuple[Dropped, ...]


def still(plan: MapPlan, weights: str, colour: str, join: bool) -> None:
    top = st.container()
    picture, panel = st.columns([7, 3], gap="medium")
    with panel:
        typed, words = map_panel.typed_sentences(), map_panel.search_words()
    with top:
        scene = _scene(plan, weights, colour, typed)
    if scene is None:
        return
    drawn, chosen = scene.drawn, None
    found = drawn.search(words) if words else None
    if found is not None:
        with panel:
            chosen = map_panel.match_picker(drawn, found)
    look: dict[str, Any] = {"colouring": scene.colouring, "join": join, "dropped": scene.dropped}
    figure = _kept(
        (scene, join, words, chosen),
        lambda: map_figure(drawn, _HEIGHT, found=found, chosen=chosen, **look),
    )
    with picture:
        selected = _selectable(figure, drawn.plan.dimensions == 2)
    table = with_details(drawn, scene.colouring, join=join)
    trust = st.container()
    with panel:
        if len(selected) > 1:
            map_panel.show_selection(table.iloc[selected])
        elif selected or chosen is not None:
            map_panel.show_point(drawn, [*selected, chosen or 0][0], quote=bool(selected))
        elif scene.dropped:
            map_panel.show_typed(drawn, scene.dropped)
        else:
            map_panel.show_hint(drawn.plan.dimensions == 2)
            trust = panel  # in sight on a projector, while there is room
    with trust.container(key="map-trust"):
        st.caption(
            f"**How far to trust it**  \n{headlines.trust_line(drawn)} The sizes of clusters and "
            "the gaps between them mean little."
        )
    alone = ["No two sentences here are translations."] * (join and not drawn.translations)
    display.notes([*drawn.notes, *scene.colouring.notes, *alone])
    _exports(
        lambda: with_typed(table, scene.dropped),
        lambda: map_page(drawn, map_figure(drawn, **look), scene.colouring),
        "language-map",
    )


def film(plan: MapPlan, weights: str, colour: str, join: bool) -> None:
    played = jobs.finished("map", ("film", plan, weights), partial(play_layers, plan))
    if played is None:
        return
    colouring = _colouring(colour, played.sentences, played.plan, weights)
    headline, notes = headlines.film_headline(played), [*played.notes, *colouring.notes]
    figure = _kept(
        (played, colouring, join),
        lambda: film_figure(played, _HEIGHT - 10, colouring=colouring, join=join),
    )
    display.answer(headline)
    show_chart(figure, "language-film", "The language map, layer by layer")
    st.caption("Each layer's map grows out of the one before, so that points glide.")
    display.notes(notes)
    _exports(
        lambda: with_details(played, colouring, join=join),
        lambda: offline_page(figure, headline, plan, notes),
        "language-map-layers",
    )


def curves(plan: MapPlan, weights: str) -> None:
    # These need no projection, so its settings are kept out of the job's key.
    plan = replace(plan, method="pca", dimensions=2, perplexity=MapPlan.perplexity)
    measured = jobs.finished("map", ("curves", plan, weights), partial(trade_off, plan))
    if measured is None:
        return
    headline, figure = headlines.trade_off_headline(measured), trade_off_figure(measured, 380)
    display.answer(headline)
    show_chart(figure, "language-and-retrieval", "Language against meaning, layer by layer")
    display.notes(measured.notes)
    _exports(
        lambda: measured.table,
        lambda: offline_page(figure, headline, plan, measured.notes),
        "language-and-retrieval",
    )


def _scene(plan: MapPlan, weights: str, colour: str, typed: dict[str, str | None]) -> _Scene | None:
    """Until the map is ready the one before it stays, faded, so that the screen is never blank."""
    drawn = jobs.finished("map", ("still", plan, weights), partial(draw_map, plan))
    if drawn is None:
        st.html(_FADED)
        earlier: _Scene | None = st.session_state.get("map_scene")
        return earlier
    colouring = _colouring(colour, drawn.sentences, plan, weights)
    key = plan, weights, tuple(typed.items())
    dropped = jobs.finished("map-typed", key, partial(drop_in, drawn, typed)) or []
    if dropped:
        display.answer(headlines.dropped_headline(drawn, dropped[-1]))
    else:
        display.answer(headlines.map_headline(drawn, colouring))
    scene = st.session_state["map_scene"] = _Scene(drawn, colouring, tuple(dropped))
    return scene


def _colouring(colour: str, sentences: pd.DataFrame, plan: MapPlan, weights: str) -> Colouring:
    """By language for as long as the one asked for is not ready."""
    work = partial(colour_by, colour, sentences, plan)
    return jobs.finished("map-colours", (colour, plan, weights), work) or by_language(sentences)


def _kept(key: object, draw: Callable[[], go.Figure]) -> go.Figure:
    """A large figure takes seconds to build, and a click on it must not wait for that."""
    if st.session_state.get("map_figure", (None,))[0] != key:
        st.session_state["map_figure"] = key, draw()
    figure: go.Figure = st.session_state["map_figure"][1]
    return figure


def _selectable(figure: go.Figure, flat: bool) -> list[int]:
    """Draws the map, and gives the rows that are clicked or lassoed on it."""
    config = {
        "displayModeBar": True,
        "modeBarButtonsToRemove": ["autoScale2d", "resetCameraLastSave3d", "orbitRotation"],
    }
    title = "A map of sentences: those that the model finds alike lie close"
    return rows_at(
        figure, show_chart(figure, "language-map", title, config=config, selectable=flat)
    )


def _exports(table: Callable[[], pd.DataFrame], page: Callable[[], str], name: str) -> None:
    st.download_button(
        "Download HTML",
        page,
        file_name=f"{name}.html",
        mime="text/html",
        help="One file that opens without a network or Babelscope.",
        icon=":material/download:",
        on_click="ignore",
    )
    fold = st.expander("Table", key="map_table", on_change="rerun")
    if fold.open:
        with fold:
            display.table(table(), name)
