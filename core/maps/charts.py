"""The map, its film, and language against meaning by layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import plotting
from ..arrays import Floats, Integers, Vectors
from ..languages import UNDETERMINED, language_name
from .drawing import AXES, FLAGGED, Colouring, Dropped, LanguageMap, by_language
from .layers import Film, Still, TradeOff
from .projection import cluster_centres

_MOST_FOR_SVG = 1000  # points, which are drawn sooner than WebGL starts
_GOLD = "#FACC15"
_NAME_REACH = 0.09, 0.05  # about half of a name, as shares of the map's width and height
_GLIDE_MS, _REST_MS = 900, 500
# Plotly glides only flat SVG points by itself. In 3D, the steps in between are frames too.
_STEPS_IN_3D, _RESTS_IN_3D = 10, 5
INK = "#1B1D29"
_CROWDED = 5000
_TOXICITY_SCALE = ((0, "#8FA3C4"), (0.5, "#F59E0B"), (1, "#E11D48"))


def map_figure(
    language_map: LanguageMap,
    height: int = 470,
    *,
    colouring: Colouring | None = None,
    join: bool = False,
    dropped: Sequence[Dropped] = (),
    found: Integers | None = None,
    chosen: int | None = None,
) -> go.Figure:
    """`join` links translations. Rows that were `found` stand out, and one `chosen` is quoted."""
    sentences, coordinates = language_map.sentences, language_map.projection.coordinates
    colouring = colouring or by_language(sentences)
    flat = coordinates.shape[1] == 2
    small = len(sentences) <= _MOST_FOR_SVG
    kind = (go.Scatter if small else go.Scattergl) if flat else go.Scatter3d
    traces = point_traces(kind, sentences, coordinates, colouring)
    if found is not None and len(found):
        traces += [_enlarged(trace, found) for trace in traces]
    if join:
        traces.insert(0, _translation_lines(kind, translation_pairs(sentences), coordinates))

    quoted = [(each.text, each.position) for each in dropped]
    if dropped:
        traces.append(_stars(kind, dropped))
    if chosen is not None:
        quoted.append((sentences["text"].iloc[chosen], coordinates[chosen]))
    extent = np.vstack([coordinates, *(each.position for each in dropped)])
    annotations = cluster_names(coordinates, colouring)
    for _, position in quoted:
        _step_aside(annotations, position, extent)
    annotations += [_callout(*quote, extent, turn) for turn, quote in enumerate(quoted)]
    figure = _framed(go.Figure(traces), extent, height)
    return figure.update_layout({"annotations" if flat else "scene_annotations": annotations})


def _enlarged(trace: Any, found: Integers) -> Any:
    """A copy of the trace's points that were found. The trace itself fades behind it."""
    kept = np.isin(trace.customdata, found)
    columns = [name for name in ("x", "y", "z", "customdata", "hovertext") if name in trace]
    copy = type(trace)(trace, showlegend=False, **{name: trace[name][kept] for name in columns})
    copy.marker.update(size=max(1.7 * trace.marker.size, 7), opacity=1)
    if not isinstance(trace.marker.color, str):
        copy.marker.color = trace.marker.color[kept]
    trace.marker.opacity = 0.18
    return copy


def _stars(kind: Any, dropped: Sequence[Dropped]) -> Any:
    symbol, size = ("diamond", 9) if kind is go.Scatter3d else ("star", 22)
    return kind(
        **at(np.array([each.position for each in dropped])),
        name="Typed",
        mode="markers",
        marker={
            "symbol": symbol,
            "size": size,
            "color": _GOLD,
            "line": {"color": INK, "width": 1},
        },
        hovertext=[
            f"<b>{language_name(each.language)}</b><br>{plotting.hover_text(each.text)}"
            for each in dropped
        ],
        hoverinfo="text",
        showlegend=False,
    )


def _step_aside(names: list[dict[str, Any]], position: Floats, extent: Floats) -> None:
    """Moves any name that would hide this point, to the side that its callout leaves free."""
    reach = np.ptp(extent, axis=0)[:2] * _NAME_REACH
    above = position[1] > (extent[:, 1].min() + extent[:, 1].max()) / 2
    for name in names:
        if (np.abs(position[:2] - [name["x"], name["y"]]) < reach).all():
            name.update(y=float(position[1]), yshift=26 if above else -26)


def _callout(text: str, position: Floats, extent: Floats, turn: int) -> dict[str, Any]:
    """Leans towards the middle of the map, and stands further off than the one before it."""
    right, above = position[:2] > (extent.min(axis=0) + extent.max(axis=0))[:2] / 2
    return {
        **spot(position),
        "text": plotting.as_text(" ".join(text.split()), 40),
        "font": {"color": "white", "size": 14},
        "bgcolor": INK,
        "bordercolor": _GOLD,
        "borderpad": 4,
        "arrowcolor": plotting.GREY,
        "arrowwidth": 1.5,
        "arrowhead": 0,
        "standoff": 7,
        "xanchor": "right" if right else "left",
        "ax": -16 if right else 16,
        "ay": (1 if above else -1) * (46 + 30 * (turn % 3)),
    }


def film_figure(
    film: Film, height: int = 470, *, colouring: Colouring | None = None, join: bool = False
) -> go.Figure:
    colouring, first = colouring or by_language(film.sentences), film.stills[0]
    flat = first.coordinates.shape[1] == 2
    kind = go.Scatter if flat else go.Scatter3d
    groups, pairs = _groups_of(colouring).values(), translation_pairs(film.sentences)
    traces = point_traces(kind, film.sentences, first.coordinates, colouring)
    if join:
        traces.insert(0, _translation_lines(kind, pairs, first.coordinates))

    def positions(coordinates: Floats) -> list[Any]:
        lines = [segments(coordinates[pairs])] if join else []
        return [kind(**each) for each in lines + [at(coordinates[g.rows]) for g in groups]]

    def labels(still: Still) -> dict[str, Any]:
        names = cluster_names(still.coordinates, colouring)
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
    _framed(figure, np.vstack([still.coordinates for still in film.stills]), height)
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


@dataclass(frozen=True, eq=False)
class _Group:
    """The points of one colour."""

    name: str
    rows: Integers
    marker: dict[str, str]


def _groups_of(colouring: Colouring) -> dict[str, _Group]:
    labels, groups = colouring.labels, {}
    told = sorted(labels[colouring.told].unique())
    order = labels.unique() if colouring.by == "language" else [*labels[~colouring.told], *told]
    for label in dict.fromkeys(order):
        name, marker = plotting.as_text(label, 30), {"color": plotting.GREY, "symbol": "circle"}
        if colouring.by == "language":
            name = language_name(label)
            marker = marker if label == UNDETERMINED else plotting.language_style(label)
        elif label == FLAGGED:
            marker = {"color": _TOXICITY_SCALE[-1][1], "symbol": "diamond"}
        elif label in told:
            marker = plotting.series_style(told.index(label))
        groups[label] = _Group(name, np.flatnonzero(labels == label), marker)
    return groups


def at(coordinates: Floats) -> dict[str, Vectors]:
    """[point, axis] as a trace takes it."""
    return dict(zip(AXES, coordinates.T.astype(np.float32), strict=False))


def spot(position: Floats) -> dict[str, float]:
    return dict(zip(AXES, position.tolist(), strict=False))


def _marker_size(coordinates: Floats) -> float:
    """Smaller as the map fills up."""
    size = float(np.clip(8 * (400 / len(coordinates)) ** 0.25, 2.5, 11))
    return size if coordinates.shape[1] == 2 else max(1.5, size / 2)


def point_traces(
    kind: Any, sentences: pd.DataFrame, coordinates: Floats, colouring: Colouring
) -> list[Any]:
    """A trace for each group. Its `customdata` holds each point's row."""
    hovers, traces = _hover_texts(sentences, colouring), []
    for group in _groups_of(colouring).values():
        symbol = group.marker["symbol"]
        if len(coordinates) > _CROWDED:  # tiny outlines would look heavier than tiny dots
            symbol = symbol.removesuffix("-open")
        # In 3D Plotly draws this one shape at twice the size of the others.
        scale = 0.5 if kind is go.Scatter3d and symbol == "x" else 1
        marker = {
            "color": group.marker["color"],
            "symbol": symbol,
            "size": _marker_size(coordinates) * scale,
            "opacity": 0.85,
            "line_width": 1.3 if symbol.endswith("-open") else 0,
        }
        if colouring.scores is not None:
            marker |= {"color": colouring.scores[group.rows], "coloraxis": "coloraxis"}
        traces.append(
            kind(
                **at(coordinates[group.rows]),
                name=group.name,
                mode="markers",
                marker=marker,
                customdata=group.rows.astype(np.int32),
                hovertext=hovers[group.rows],
                hoverinfo="text",
            )
        )
    return traces


def _hover_texts(sentences: pd.DataFrame, colouring: Colouring) -> Any:
    titles = "<b>" + sentences["language"].map(language_name) + "</b>"
    if colouring.scores is not None:
        titles += [f" · toxicity {score:.2f}" for score in colouring.scores]
    elif colouring.by != "language":
        titles += " · " + colouring.labels.map(plotting.as_text)
    return (titles + "<br>" + sentences["text"].map(plotting.hover_text)).to_numpy(object)


def translation_pairs(sentences: pd.DataFrame) -> Integers:
    """[line, end]: each sentence with the first of its translations."""
    rows = pd.Series(np.arange(len(sentences)))
    first = rows.groupby(sentences["translation_id"].to_numpy()).transform("first")
    return np.column_stack([first, rows])[first != rows]


def segments(ends: Floats) -> dict[str, Vectors]:
    """[line, end, axis] as one trace with gaps."""
    gaps = np.full_like(ends[:, :1], np.nan)
    return at(np.concatenate([ends, gaps], axis=1).reshape(-1, ends.shape[2]))


def _translation_lines(kind: Any, pairs: Integers, coordinates: Floats) -> Any:
    strength = np.clip(6 / np.sqrt(max(1, len(pairs))), 0.04, 0.5)
    return kind(
        **segments(coordinates[pairs]),
        name="Translations",
        mode="lines",
        line={"color": plotting.GREY, "width": 2 if kind is go.Scatter3d else 1},
        opacity=float(strength),
        hoverinfo="skip",
        showlegend=False,
    )


def cluster_names(coordinates: Floats, colouring: Colouring) -> list[dict[str, Any]]:
    groups, told = _groups_of(colouring), set(colouring.labels[colouring.told])
    return [
        {
            **spot(centre),
            "text": f"<b>{groups[label].name}</b>",
            "font": {"color": "white", "size": 13},
            "bgcolor": _darker(groups[label].marker["color"]),
            "borderpad": 2,
            "opacity": 0.92,
            "showarrow": False,
        }
        for label, centre in cluster_centres(coordinates, colouring.labels).items()
        if label in told
    ]


def _framed(figure: go.Figure, extent: Floats, height: int) -> go.Figure:
    """Bare axes that hold the points of `extent`, and that nothing drawn later can shift."""
    low, high = extent.min(axis=0), extent.max(axis=0)
    margin = 0.05 * np.where(high > low, high - low, 1)
    ranges = np.column_stack([low - margin, high + margin]).tolist()
    if len(ranges) == 2:
        axes = {f"{a}axis": {"visible": False, "range": ranges[n]} for n, a in enumerate("xy")}
        figure.update_layout(axes, dragmode="pan")
    else:
        grid = {"gridcolor": "rgba(138,143,156,0.25)", "showbackground": False, "zeroline": False}
        bare = grid | {"showticklabels": False, "title": "", "showspikes": False}
        axes = {f"{a}axis": bare | {"range": ranges[n]} for n, a in enumerate(AXES)}
        camera = {"eye": {"x": 1.0, "y": 1.0, "z": 0.55}, "center": {"z": -0.08}}
        figure.update_layout(scene={**axes, "camera": camera, "aspectmode": "cube"})
    bar = {"title": {"text": "Toxicity", "side": "right"}, "thickness": 10, "len": 0.7}
    return plotting.finished(figure, height).update_layout(
        coloraxis={"colorscale": _TOXICITY_SCALE, "cmin": 0, "cmax": 1, "colorbar": bar},
        legend={"orientation": "h", "x": 0.5, "xanchor": "center", "y": 0, "yanchor": "top"},
        legend_itemsizing="constant",
        showlegend=True,
        hovermode="closest",
        hoverlabel={"bgcolor": INK, "font": {"color": "white", "size": 15}},
        margin={"l": 0, "r": 0, "t": 20, "b": 0},
        uirevision="map",
    )


def _darker(colour: str) -> str:
    """Dark enough for white text to read on it."""
    return "#" + bytes(round(0.78 * part) for part in bytes.fromhex(colour[1:])).hex()
