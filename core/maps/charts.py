"""The map itself, drawn with WebGL unless it is small and flat."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from .. import plotting
from ..arrays import Floats, Integers
from ..languages import language_name
from . import chart_parts as parts
from .colours import Colouring, by_language
from .drawing import LanguageMap
from .typed import Dropped

_MOST_FOR_SVG = 1000  # points, which are drawn sooner than WebGL starts
_GOLD = "#FACC15"
_NAME_REACH = 0.09, 0.05  # about half of a name, as shares of the map's width and height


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
    traces = parts.point_traces(kind, sentences, coordinates, colouring)
    if found is not None and len(found):
        traces += [_enlarged(trace, found) for trace in traces]
    if join:
        traces.insert(
            0, parts.translation_lines(kind, parts.translation_pairs(sentences), coordinates)
        )

    quoted = [(each.text, each.position) for each in dropped]
    if dropped:
        traces.append(_stars(kind, dropped))
    if chosen is not None:
        quoted.append((sentences["text"].iloc[chosen], coordinates[chosen]))
    extent = np.vstack([coordinates, *(each.position for each in dropped)])
    annotations = parts.cluster_names(coordinates, colouring)
    for _, position in quoted:
        _step_aside(annotations, position, extent)
    annotations += [_callout(*quote, extent, turn) for turn, quote in enumerate(quoted)]
    figure = parts.framed(go.Figure(traces), extent, height)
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
        **parts.at(np.array([each.position for each in dropped])),
        name="Typed",
        mode="markers",
        marker={
            "symbol": symbol,
            "size": size,
            "color": _GOLD,
            "line": {"color": parts.INK, "width": 1},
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
        **parts.spot(position),
        "text": plotting.as_text(" ".join(text.split()), 40),
        "font": {"color": "white", "size": 14},
        "bgcolor": parts.INK,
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
