"""The story's charts that run through the layers."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from .. import plotting
from .chart_style import ACCENT, calm, label

_SKILLS = {
    "rudeness": "<b>Rudeness</b>: neighbours match",
    "meaning": "<b>Meaning</b>: translation found",
}
_STAGES = {
    "before": ("Before fine-tuning", plotting.GREY, "dash", "circle-open"),
    "after": ("After", ACCENT, "solid", "circle"),
}


def meaning_by_layer(layers: pd.DataFrame, chosen: int) -> go.Figure:
    x, accuracy, last = layers["layer"], layers["accuracy"], len(layers) - 1
    figure = go.Figure(plotting.band(x, layers["low"], layers["high"], ACCENT, opacity=0.5))
    figure.add_scatter(
        x=x,
        y=accuracy,
        mode="lines+markers",
        line={"color": ACCENT, "width": 4},
        marker={"size": [22 if layer == chosen else 9 for layer in x], "opacity": 1},
        cliponaxis=False,
        hovertemplate="Layer %{x}: %{y:.0%}<extra></extra>",
    )
    side = "left" if chosen == 0 else "right" if chosen == last else "center"
    text = f"<b>Layer {chosen}: {accuracy[chosen]:.0%}</b>"
    looks = {"xanchor": side, "yanchor": "bottom", "yshift": 14}
    looks |= {"bgcolor": ACCENT, "borderpad": 3, "font": {"size": 17, "color": "white"}}
    label(figure, text, chosen, accuracy[chosen], **looks)
    _add_chance(figure, last, layers["chance"].iloc[0], "Guessing")
    figure.update_yaxes(title="Right translation picked")
    return calm(_on_layer_axes(figure, last, "Layer, from first reading to last"), t=40)


def skills_by_layer(skills: pd.DataFrame) -> go.Figure:
    """Rudeness beside meaning, each before and after fine-tuning if both are there."""
    figure = make_subplots(
        cols=2, subplot_titles=list(_SKILLS.values()), shared_yaxes=True, horizontal_spacing=0.05
    )
    last = int(skills["layer"].max())
    for column, skill in enumerate(_SKILLS, 1):
        for stage, rows in skills.groupby("stage", sort=False):
            name, colour, dash, symbol = _STAGES[str(stage)]
            figure.add_scatter(
                x=rows["layer"],
                y=rows[skill],
                name=name,
                legendgroup=name,
                showlegend=column == 1,
                mode="lines+markers",
                line={"color": colour, "width": 3.5, "dash": dash},
                marker={"symbol": symbol, "size": 8},
                cliponaxis=False,
                hovertemplate="Layer %{x}: %{y:.0%}<extra></extra>",
                row=1,
                col=column,
            )
        _add_chance(figure, last, skills[f"{skill}_by_chance"].iloc[0], "Chance", column)
    legend = {
        "x": 0.01,
        "y": 0.04,
        "yanchor": "bottom",
        "font_size": 15,
        "bgcolor": "rgba(0,0,0,0)",
    }
    return calm(_on_layer_axes(figure, last, "Layer"), t=40).update_layout(
        showlegend=skills["stage"].nunique() > 1, legend=legend
    )


def _add_chance(figure: go.Figure, last: int, chance: float, name: str, column: int = 1) -> None:
    axes = {"xref": f"x{column}", "yref": f"y{column}"}
    line = {"color": plotting.GREY, "width": 1.5, "dash": "dot"}
    figure.add_shape(type="line", x0=0, x1=last, y0=chance, y1=chance, line=line, **axes)
    looks = {"xanchor": "right", "yanchor": "top" if chance > 0.1 else "bottom"}
    label(figure, f"{name}: {chance:.0%}", last, chance, font_color=plotting.GREY, **looks, **axes)


def _on_layer_axes(figure: go.Figure, last: int, title: str) -> go.Figure:
    figure.update_xaxes(
        title={"text": title, "standoff": 6},
        range=[-0.03 * last, 1.03 * last],
        dtick=1 if last <= 12 else 2,
        tickangle=0,
    )
    return figure.update_yaxes(range=[0, 1.03], dtick=0.25, tickformat=".0%")
