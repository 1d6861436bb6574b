"""The map itself, drawn with WebGL."""

import plotly.graph_objects as go

from ..data.languages import language_name
from ..experiments.language_map import AXES, LanguageMap
from . import style

_CROWDED = 3000
_ISLANDS = 0.6  # below this share of same-language neighbours, a name would point at nothing


def map_figure(language_map: LanguageMap, height: int = 470) -> go.Figure:
    points = language_map.points
    axes = [axis for axis in AXES if axis in points]
    flat = len(axes) == 2
    size = (8 if flat else 4) / (2 if len(points) > _CROWDED else 1)
    figure, names = go.Figure(), []
    for code, group in points.groupby("language", sort=False):
        name, marker = language_name(str(code)), style.language_style(str(code))
        # In 3D Plotly draws this one shape at twice the size of the others.
        scale = 0.5 if not flat and marker["symbol"] == "x" else 1
        figure.add_trace(
            (go.Scattergl if flat else go.Scatter3d)(
                **{axis: group[axis] for axis in axes},
                name=name,
                mode="markers",
                marker=marker | {"size": size * scale, "opacity": 0.85},
                hovertext=[f"<b>{name}</b><br>{style.hover_text(text)}" for text in group["text"]],
                hoverinfo="text",
            )
        )
        label = {"text": name, "font_color": "white", "bgcolor": marker["color"], "opacity": 0.9}
        names.append(label | {"showarrow": False} | group[axes].median().to_dict())
    if language_map.separation.observed < _ISLANDS:
        names = []
    if flat:
        figure.update_xaxes(visible=False).update_yaxes(visible=False)
        figure.update_layout(annotations=names)
    else:
        bare = {"showticklabels": False, "title": "", "showspikes": False}
        camera = {"eye": dict.fromkeys(AXES, 0.95)}
        figure.update_scenes(xaxis=bare, yaxis=bare, zaxis=bare, annotations=names, camera=camera)
    figure.update_layout(legend_itemsizing="constant", showlegend=True)
    return style.finished(figure, height).update_layout(margin_t=8)
