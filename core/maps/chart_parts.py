"""What the still map and the moving one are both made of."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import plotting
from ..arrays import Floats, Integers, Vectors
from ..languages import UNDETERMINED, language_name
from .colours import FLAGGED, Colouring
from .drawing import AXES
from .layout import cluster_centres

INK = "#1B1D29"
_CROWDED = 5000
_TOXICITY_SCALE = ((0, "#8FA3C4"), (0.5, "#F59E0B"), (1, "#E11D48"))


@dataclass(frozen=True, eq=False)
class Group:
    """The points of one colour."""

    name: str
    rows: Integers
    marker: dict[str, str]


def groups_of(colouring: Colouring) -> dict[str, Group]:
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
        groups[label] = Group(name, np.flatnonzero(labels == label), marker)
    return groups


def at(coordinates: Floats) -> dict[str, Vectors]:
    """[point, axis] as a trace takes it."""
    return dict(zip(AXES, coordinates.T.astype(np.float32), strict=False))


def spot(position: Floats) -> dict[str, float]:
    return dict(zip(AXES, position.tolist(), strict=False))


def marker_size(coordinates: Floats) -> float:
    """Smaller as the map fills up."""
    size = float(np.clip(8 * (400 / len(coordinates)) ** 0.25, 2.5, 11))
    return size if coordinates.shape[1] == 2 else max(1.5, size / 2)


def point_traces(
    kind: Any, sentences: pd.DataFrame, coordinates: Floats, colouring: Colouring
) -> list[Any]:
    """A trace for each group. Its `customdata` holds each point's row."""
    hovers, traces = hover_texts(sentences, colouring), []
    for group in groups_of(colouring).values():
        symbol = group.marker["symbol"]
        if len(coordinates) > _CROWDED:  # tiny outlines would look heavier than tiny dots
            symbol = symbol.removesuffix("-open")
        # In 3D Plotly draws this one shape at twice the size of the others.
        scale = 0.5 if kind is go.Scatter3d and symbol == "x" else 1
        marker = {
            "color": group.marker["color"],
            "symbol": symbol,
            "size": marker_size(coordinates) * scale,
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


def hover_texts(sentences: pd.DataFrame, colouring: Colouring) -> Any:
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


def translation_lines(kind: Any, pairs: Integers, coordinates: Floats) -> Any:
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
    groups, told = groups_of(colouring), set(colouring.labels[colouring.told])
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


def framed(figure: go.Figure, extent: Floats, height: int) -> go.Figure:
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
