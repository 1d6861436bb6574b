"""The story's maps. They are small enough for SVG, which prints sharply and needs no WebGL."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import plotting
from ..arrays import Floats
from ..maps import charts as parts
from ..maps.drawing import by_language
from .chart_style import FAINT, STAR, calm, label

_LEGEND = {"orientation": "h", "x": 0.5, "xanchor": "center", "y": 0, "yanchor": "top"}
_NAME_REACH = 0.09, 0.06  # about half of a name, as shares of the map's width and height
_SMALL = {"x": [0, 0.27], "y": [0.22, 0.78]}


def islands(points: pd.DataFrame, typed: tuple[str, Floats] | None = None) -> go.Figure:
    """`points` has `text`, `language`, `translation_id`, `x` and `y`."""
    figure, coordinates = go.Figure(), _coordinates(points)
    _add_points(figure, points, {"size": 10})
    reach = np.ptp(coordinates, axis=0) * _NAME_REACH
    for name in parts.cluster_names(coordinates, by_language(points)):
        hides_typed = typed and (np.abs(typed[1] - [name["x"], name["y"]]) < reach).all()
        if not hides_typed:
            figure.add_annotation(name, font_size=15)
    if typed:
        text, position = typed
        hover = {"hovertext": plotting.hover_text(text), "hoverinfo": "text", "showlegend": False}
        figure.add_scatter(**parts.at(position[None]), mode="markers", marker=STAR, **hover)
        _quote(figure, text, position, coordinates)
    return _bare(figure, t=4)


def before_and_after(before: pd.DataFrame, after: pd.DataFrame, followed: int) -> go.Figure:
    """A small map with the language, and a large one without. One sentence's group stands out."""
    figure = go.Figure()
    group = after["translation_id"] == after["translation_id"][followed]
    for points, size, number in ((after, 8, ""), (before, 5, "2")):
        axes = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        _add_points(figure, points, {"size": size, "opacity": 0.5}, showlegend=not number, **axes)
        ends = _coordinates(points[group])[parts.translation_pairs(points[group])]
        figure.add_scatter(
            **parts.segments(ends),
            mode="lines",
            line={"color": plotting.GREY, "width": 2},
            hoverinfo="skip",
            showlegend=False,
            **axes,
        )
        _add_points(
            figure, points[group], {"size": size + 7, "opacity": 1}, showlegend=False, **axes
        )
    coordinates = _coordinates(after)
    _quote(figure, after["text"][followed], coordinates[followed], coordinates)

    (left, right), (bottom, top) = _SMALL.values()
    paper = {"xref": "paper", "yref": "paper"}
    frame = {"color": FAINT, "width": 1}
    figure.add_shape(type="rect", x0=left, x1=right, y0=bottom, y1=top, line=frame, **paper)
    paper |= {"xanchor": "center", "yanchor": "bottom"}
    label(figure, "<b>Before</b>", right / 2, top, **paper)
    label(figure, "→", right + 0.025, 0.45, font={"size": 28, "color": plotting.GREY}, **paper)
    label(figure, "<b>After</b>", 0.66, 1, **paper)
    figure.update_layout(
        xaxis={"domain": [right + 0.05, 1]},
        xaxis2={"domain": _SMALL["x"], "anchor": "y2"},
        yaxis2={"domain": _SMALL["y"], "anchor": "x2"},
    )
    return _bare(figure, t=26)


def _coordinates(points: pd.DataFrame) -> Floats:
    return points[["x", "y"]].to_numpy(np.float64)


def _add_points(
    figure: go.Figure, points: pd.DataFrame, marker: dict[str, float], **trace: object
) -> None:
    for each in parts.point_traces(go.Scatter, points, _coordinates(points), by_language(points)):
        figure.add_trace(each.update(marker=marker, legendgroup=each.name, **trace))


def _quote(figure: go.Figure, text: str, position: Floats, among: Floats) -> None:
    """Leans towards the middle of the map, so that it stays inside."""
    right, above = position > (among.min(axis=0) + among.max(axis=0)) / 2
    figure.add_annotation(
        **parts.spot(position),
        text=plotting.as_text(text, 38),
        font={"color": "white", "size": 16},
        bgcolor=parts.INK,
        bordercolor=plotting.GREY,
        borderpad=5,
        arrowcolor=plotting.GREY,
        arrowwidth=1.5,
        arrowhead=0,
        standoff=10,
        xanchor="right" if right else "left",
        ax=-18 if right else 18,
        ay=52 if above else -52,
    )


def _bare(figure: go.Figure, t: int) -> go.Figure:
    figure.update_xaxes(visible=False).update_yaxes(visible=False)
    return calm(figure, t=t).update_layout(
        showlegend=True, legend=_LEGEND | {"itemsizing": "constant", "font_size": 14}
    )
