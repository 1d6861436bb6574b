"""A map through the layers: the film, and language against meaning."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from .. import plotting
from ..arrays import Floats
from . import chart_parts as parts
from .colours import Colouring, by_language
from .layers import Film, Still, TradeOff

_GLIDE_MS, _REST_MS = 900, 500
# Plotly glides only flat SVG points by itself. In 3D, the steps in between are frames too.
_STEPS_IN_3D, _RESTS_IN_3D = 10, 5


def film_figure(
    film: Film, height: int = 470, *, colouring: Colouring | None = None, join: bool = False
) -> go.Figure:
    colouring, first = colouring or by_language(film.sentences), film.stills[0]
    flat = first.coordinates.shape[1] == 2
    kind = go.Scatter if flat else go.Scatter3d
    groups, pairs = parts.groups_of(colouring).values(), parts.translation_pairs(film.sentences)
    traces = parts.point_traces(kind, film.sentences, first.coordinates, colouring)
    if join:
        traces.insert(0, parts.translation_lines(kind, pairs, first.coordinates))

    def positions(coordinates: Floats) -> list[Any]:
        lines = [parts.segments(coordinates[pairs])] * join
        return [kind(**each) for each in lines + [parts.at(coordinates[g.rows]) for g in groups]]

    def labels(still: Still) -> dict[str, Any]:
        names = parts.cluster_names(still.coordinates, colouring)
        if flat:
            return {"annotations": [_caption(still), *names]}
        return {"annotations": [_caption(still)], "scene": {"annotations": names}}

    def frame(still: Still) -> go.Frame:
        layout = _padded(labels(still), len(groups))
        return go.Frame(name=still.view.tick, data=positions(still.coordinates), layout=layout)

    frames = [frame(first)]
    for before, after in pairwise(film.stills):
        for step, between in enumerate(() if flat else _glide(before, after)):
            data = [] if between is None else positions(between)
            frames.append(go.Frame(name=f"{before.view.tick}+{step}", data=data))
        frames.append(frame(after))

    figure = go.Figure(traces, frames[0].layout, frames)
    parts.framed(figure, np.vstack([still.coordinates for still in film.stills]), height)
    return figure.update_layout(
        _controls([still.view.tick for still in film.stills], flat),
        legend={"orientation": "v", "x": 1, "xanchor": "left", "y": 0.5, "yanchor": "middle"},
        coloraxis_colorbar={"x": 0, "xanchor": "right"},
        margin={"t": 34, "b": 60},
    )


def trade_off_figure(trade_off: TradeOff, height: int = 400) -> go.Figure:
    table, figure = trade_off.table, go.Figure()
    curves = {"same_language": "Neighbours share a language", "retrieval": "Translation is found"}
    for number, (column, name) in enumerate(curves.items()):
        if table[column].isna().all():
            continue
        marker = plotting.series_style(1 - number)
        shared = {"x": table["layer"], "legendgroup": name, "hovertemplate": "%{y:.0%}"}
        figure.add_scatter(
            **shared,
            y=table[column],
            name=name,
            mode="lines+markers",
            marker=marker | {"size": 9},
            line={"color": marker["color"], "width": 3.5},
        )
        figure.add_scatter(
            **shared,
            y=table[f"{column}_chance"],
            name="by chance",
            mode="lines",
            line={"color": marker["color"], "width": 1.5, "dash": plotting.DASHES[1 + number]},
        )
    figure.update_xaxes(plotting.layer_axis(table["layer"]))
    figure.update_yaxes(tickformat=".0%", range=[0, 1.03], title="How often")
    legend = {"orientation": "h", "yanchor": "bottom", "y": 1.0}
    return plotting.finished(figure.update_layout(legend=legend, hovermode="x unified"), height)


def _glide(before: Still, after: Still) -> Iterator[Floats | None]:
    """A rest, as Nones, then positions that ease from one map to the next."""
    yield from [None] * _RESTS_IN_3D
    for time in np.arange(1, _STEPS_IN_3D) / _STEPS_IN_3D:
        share = (1 - np.cos(np.pi * time)) / 2
        yield (1 - share) * before.coordinates + share * after.coordinates


def _caption(still: Still) -> dict[str, Any]:
    text = f"<b>{still.view.title.capitalize()}</b> · every sentence has the same vector"
    if still.coordinates.any():
        text = (
            f"<b>{still.view.title.capitalize()}</b> · {still.separation.observed:.0%} of "
            f"neighbours share a language ({still.separation.in_vectors:.0%} in the full vectors)"
        )
    if not np.isnan(still.trustworthiness):
        text += f" · trustworthiness {still.trustworthiness:.2f}"
    corner = {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "xanchor": "left"}
    return corner | {"yanchor": "bottom", "text": text, "font_size": 15, "showarrow": False}


def _padded(layout: dict[str, Any], names: int) -> dict[str, Any]:
    """Plotly merges a frame's annotations into the last frame's, so absent ones must be hidden."""
    holder, count = (layout["scene"], names) if "scene" in layout else (layout, names + 1)
    shown = [annotation | {"visible": True} for annotation in holder["annotations"]]
    holder["annotations"] = shown + [{"visible": False}] * (count - len(shown))
    return layout


def _controls(ticks: list[str], flat: bool) -> dict[str, Any]:
    def pace(frame: float, glide: float) -> dict[str, Any]:
        return {
            "mode": "immediate",
            "fromcurrent": True,
            "frame": {"duration": frame, "redraw": True},
            "transition": {"duration": glide if flat else 0, "easing": "cubic-in-out"},
        }

    playing = pace(_GLIDE_MS + _REST_MS if flat else _GLIDE_MS / _STEPS_IN_3D, _GLIDE_MS)
    buttons = [
        {"label": "<b>Play</b>", "method": "animate", "args": [None, playing]},
        {"label": "Pause", "method": "animate", "args": [[None], pace(0, 0)]},
    ]
    steps = [
        {"label": tick, "method": "animate", "args": [[tick], pace(_GLIDE_MS, _GLIDE_MS)]}
        for tick in ticks
    ]
    below = {"x": 0, "xanchor": "left", "y": 0, "yanchor": "top"}
    menu = {"type": "buttons", "direction": "left", "showactive": False, "buttons": buttons}
    menu_look = {"bgcolor": "#E0E3FF", "borderwidth": 0, "font_color": "#312E9E", "pad_t": 12}
    rail = {"bgcolor": "#A5ABF8", "borderwidth": 0, "ticklen": 0, "minorticklen": 0}
    slider = {"steps": steps, "currentvalue_visible": False, "pad": {"l": 140, "t": 10}}
    return {"updatemenus": [below | menu | menu_look], "sliders": [below | rail | slider]}
