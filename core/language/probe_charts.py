"""Charts of the language probes."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from .. import plotting
from ..languages import language_name
from ..model.views import View
from ..statistics import wilson_interval
from .layer_probes import LayerProbes

_MOST_LABELLED_LANGUAGES = 16
_ALL, _CHOSEN = plotting.series_style(0), plotting.series_style(1)


def accuracy_curves(result: LayerProbes, view: View, kept: int) -> go.Figure:
    """By layer beside by dimensions, each through the chosen point of the other."""
    titles = ("By layer", f"By dimensions kept, at {view.title}")
    figure = make_subplots(
        cols=2,
        subplot_titles=titles,
        shared_yaxes=True,
        horizontal_spacing=0.04,
        column_widths=[13, 10],
    )
    ticks, width = [each.tick for each in result.probes], result.dimensions[-1]
    for count in dict.fromkeys([width, kept]):
        place = result.dimensions.index(count)
        accuracies = [probe.accuracies[place] for probe in result.probes.values()]
        name = f"All {width:,} dimensions" if count == width else f"{count} kept"
        marker = _ALL if count == width else _CHOSEN
        figure.add_traces(_curve(result, ticks, accuracies, marker, name), rows=1, cols=1)
    counts, accuracies = list(map(str, result.dimensions)), list(result.probes[view].accuracies)
    curve = _curve(result, counts, accuracies, plotting.series_style(2), view.title.capitalize())
    figure.add_traces(curve, rows=1, cols=2)
    for column, x in enumerate((ticks, counts), 1):
        guessing = go.Scatter(
            x=[x[0], x[-1]],
            y=[result.chance] * 2,
            mode="lines",
            line={"color": plotting.GREY, "dash": "dot"},
            name="Guessing",
            showlegend=column == 2,
            hoverinfo="skip",
        )
        figure.add_trace(guessing, row=1, col=column)
    figure.update_xaxes(plotting.layer_axis(ticks), col=1)
    figure.update_xaxes(plotting.layer_axis(counts), title_text="Dimensions", col=2)
    figure.update_yaxes(range=[0, 1.04], tickformat=".0%")
    figure.update_yaxes(title="Languages named rightly", col=1)
    chosen = (
        plotting.marked_layer(ticks.index(view.tick)),
        plotting.marked_layer(counts.index(str(kept)), "2"),
    )
    figure.update_annotations(font_size=14).update_layout(
        legend=plotting.LEGEND_BELOW, shapes=chosen
    )
    return plotting.finished(figure, 330)


def confusion_matrix(result: LayerProbes, view: View, kept: int) -> go.Figure:
    counts = result.probes[view].confusions[result.dimensions.index(kept)]
    names = [plotting.as_text(language_name(code)) for code in result.languages]
    shares = counts / counts.sum(axis=1, keepdims=True)
    cells = go.Heatmap(
        z=np.where(counts > 0, shares, np.nan),
        x=names,
        y=names,
        text=np.where(counts > 0, counts.astype(str), ""),
        texttemplate="%{text}" if len(names) <= _MOST_LABELLED_LANGUAGES else None,
        hovertemplate="%{y} taken for %{x}: %{text} (%{z:.0%})<extra></extra>",
        hoverongaps=False,
        colorscale=plotting.SCALE,
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    figure = go.Figure(cells)
    figure.update_xaxes(title="The probe's answer", showgrid=False, dtick=1)
    figure.update_yaxes(title="True language", autorange="reversed", showgrid=False, dtick=1)
    return plotting.finished(figure, max(330, 110 + 20 * len(names))).update_layout(margin_t=4)


def _curve(
    result: LayerProbes, x: list[str], accuracies: list[float], marker: dict[str, str], name: str
) -> list[go.Scatter]:
    low, high = zip(*(wilson_interval(each, result.held_out) for each in accuracies), strict=True)
    line = go.Scatter(
        x=x,
        y=accuracies,
        name=name,
        legendgroup=name,
        mode="lines+markers",
        marker=marker,
        line_color=marker["color"],
        hovertemplate="%{y:.1%}",
    )
    return [plotting.band(x, low, high, marker["color"], legendgroup=name, showlegend=False), line]
