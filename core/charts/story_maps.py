"""The story's maps. They are small enough for SVG, which prints sharply and needs no WebGL."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..analysis.map_layout import cluster_centres
from ..arrays import Floats
from ..experiments.maps.colours import by_language
from . import map_parts as parts
from . import style
from .story_style import FAINT, INK, STAR, calm, label

_QUOTED, _LONGEST_QUOTE = 5, 34
_QUOTE = {
    "showarrow": True,
    "arrowhead": 0,
    "arrowwidth": 1.5,
    "arrowcolor": style.GREY,
    "standoff": 6,
    "bgcolor": INK,
    "bordercolor": style.GREY,
    "borderpad": 3,
    "font": {"color": "white", "size": 13},
}
_LEGEND = {"orientation": "h", "x": 0.5, "xanchor": "center", "y": 0, "yanchor": "top"}


def islands(points: pd.DataFrame, typed: tuple[str, Floats] | None = None) -> go.Figure:
    """`points` has `text`, `language`, `x` and `y`."""
    figure, coordinates = go.Figure(), _coordinates(points)
    _add_points(figure, points, size=10)
    names = parts.cluster_names(coordinates, by_language(points))
    figure.update_layout(annotations=[name | {"font_size": 15} for name in names])
    if typed:
        _add_star(figure, *typed)
        _quote(figure, *typed, coordinates, typed=True)
    return _bare(figure, t=4)


def before_and_after(
    before: pd.DataFrame, after: pd.DataFrame, typed: tuple[str, Floats, Floats] | None = None
) -> go.Figure:
    """A small map with the language, beside a large one without it. Tight groups are quoted."""
    figure, small, coordinates = go.Figure(), {"xaxis": "x2", "yaxis": "y2"}, _coordinates(after)
    _add_points(figure, after, size=8)
    _add_points(figure, before, size=4.5, showlegend=False, **small)
    if typed:
        text, earlier, position = typed
        _add_star(figure, text, earlier, **small)
        _add_star(figure, text, position)
        _quote(figure, text, position, coordinates, typed=True)
    else:
        for text, position in _groups_to_quote(after):
            _quote(figure, text, position, coordinates)
    paper = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom"}
    label(figure, "<b>Before</b>", 0.115, 0.75, **paper)
    label(figure, "<b>Language removed</b>", 0.64, 1, **paper)
    label(figure, "→", 0.26, 0.45, font={"size": 28, "color": style.GREY}, **paper)
    frame = {"x0": 0, "x1": 0.235, "y0": 0.26, "y1": 0.74, "line": {"color": FAINT, "width": 1}}
    figure.add_shape(type="rect", xref="paper", yref="paper", **frame)
    figure.update_layout(
        xaxis={"domain": [0.28, 1]},
        xaxis2={"domain": [0, 0.235], "anchor": "y2"},
        yaxis2={"domain": [0.26, 0.74], "anchor": "x2"},
    )
    return _bare(figure, t=26)


def _coordinates(points: pd.DataFrame) -> Floats:
    return points[["x", "y"]].to_numpy(np.float64)


def _add_points(figure: go.Figure, points: pd.DataFrame, size: float, **trace: object) -> None:
    for each in parts.point_traces(go.Scatter, points, _coordinates(points), by_language(points)):
        figure.add_trace(each.update(marker_size=size, legendgroup=each.name, **trace))


def _add_star(figure: go.Figure, text: str, position: Floats, **axes: str) -> None:
    figure.add_scatter(
        **parts.at(position[None]),
        mode="markers",
        marker=STAR,
        hovertext=style.hover_text(text),
        hoverinfo="text",
        showlegend=False,
        **axes,
    )


def _quote(
    figure: go.Figure, text: str, position: Floats, among: Floats, *, typed: bool = False
) -> None:
    """Leans towards the middle of the map, so that it stays inside."""
    right, above = position > (among.min(axis=0) + among.max(axis=0)) / 2
    looks = _QUOTE | {"xanchor": "right" if right else "left", "ax": -18 if right else 18}
    looks["ay"] = (1 if above else -1) * (44 if typed else 24)
    if typed:
        looks |= {"bordercolor": STAR["color"], "font": {"color": "white", "size": 16}}
    label(figure, style.as_text(text, 44), *position, **looks)


def _groups_to_quote(points: pd.DataFrame) -> list[tuple[str, Floats]]:
    """In each band of the map, the short sentence farthest out whose translations stay together."""
    coordinates, ids = _coordinates(points), points["translation_id"].astype(str)
    english = points["text"].groupby(ids).first()
    low, span = coordinates.min(axis=0), np.ptp(coordinates, axis=0)
    bands: dict[int, list[tuple[float, str, Floats]]] = {}
    for group, centre in cluster_centres(coordinates, ids).items():
        across, up = (centre - low) / np.where(span > 0, span, 1)
        if len(english[group]) <= _LONGEST_QUOTE:
            band = min(int(up * _QUOTED), _QUOTED - 1)
            # Neighbouring bands quote from opposite sides, so that their labels cannot collide.
            bands.setdefault(band, []).append((across * (-1) ** band, english[group], centre))
    return [max(band, key=lambda group: group[0])[1:] for band in bands.values()]


def _bare(figure: go.Figure, t: int) -> go.Figure:
    figure.update_xaxes(visible=False).update_yaxes(visible=False)
    return calm(figure, t=t).update_layout(
        showlegend=True, legend=_LEGEND | {"itemsizing": "constant", "font_size": 14}
    )
