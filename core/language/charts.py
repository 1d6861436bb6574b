"""Charts of detected languages, and of the language probes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from .. import plotting
from ..languages import UNDETERMINED, language_name
from ..model.views import View
from ..statistics import wilson_interval
from .detector import LEAST_CONFIDENCE, verdicts
from .probe import LayerProbes
from .text import percent

_MOST_CANDIDATES = 4
_LEAST_DRAWN = 0.01
_MOST_BARS = 20
_MOST_LABELLED_LANGUAGES = 16
_ALL, _CHOSEN = plotting.series_style(0), plotting.series_style(1)


def candidates_figure(texts: Sequence[str], probabilities: pd.DataFrame) -> go.Figure:
    """A bar a text, divided among its likeliest languages, with the verdict at its end."""
    found, figure, rows = verdicts(probabilities), go.Figure(), list(range(len(texts)))
    tops = [row.nlargest(_MOST_CANDIDATES) for _, row in probabilities.iterrows()]
    for rank in range(len(tops[0])):
        drawn = [row for row in rows if tops[row].iloc[rank] >= _LEAST_DRAWN]
        codes = [str(tops[row].index[rank]) for row in drawn]
        shares = [float(tops[row].iloc[rank]) for row in drawn]
        labels = [f"{language_name(c)} {percent(s)}" for c, s in zip(codes, shares, strict=True)]
        figure.add_bar(
            x=shares,
            y=drawn,
            orientation="h",
            text=labels,
            textposition="inside",
            insidetextanchor="start",
            textangle=0,
            textfont_color="#11131C",
            marker_color=[plotting.language_style(code)["color"] for code in codes],
            hovertext=labels,
            hoverinfo="text",
        )
    for row, code in enumerate(found["language"]):
        verdict = "<i>undetermined</i>" if code == UNDETERMINED else f"<b>{language_name(code)}</b>"
        figure.add_annotation(
            text=verdict, x=1.01, xref="paper", y=row, xanchor="left", showarrow=False
        )
    figure.add_vline(LEAST_CONFIDENCE, line={"color": plotting.GREY, "dash": "dot"}, layer="below")
    figure.update_xaxes(
        range=[0, 1],
        tickvals=[0, LEAST_CONFIDENCE, 1],
        ticktext=["0%", f"named above {LEAST_CONFIDENCE:.0%}", "100%"],
    )
    names = [plotting.as_text(text, 36) for text in texts]
    figure.update_yaxes(tickvals=rows, ticktext=names, range=[len(rows) - 0.5, -0.5])
    figure.update_layout(
        barmode="stack", bargap=0.25, showlegend=False, uniformtext={"mode": "hide", "minsize": 12}
    )
    return plotting.finished(figure, 70 + 34 * len(rows)).update_layout(margin={"r": 150, "t": 4})


def counts_figure(languages: "pd.Series[str]") -> go.Figure:
    counts = languages.value_counts()
    codes, rest = list(counts.index[:_MOST_BARS]), counts.iloc[_MOST_BARS:]
    names = ["Undetermined" if code == UNDETERMINED else language_name(code) for code in codes]
    colours = [
        plotting.GREY if c == UNDETERMINED else plotting.language_style(c)["color"] for c in codes
    ]
    sizes = list(counts.iloc[:_MOST_BARS])
    if len(rest):
        names, colours = [*names, f"{len(rest)} more"], [*colours, plotting.GREY]
        sizes.append(rest.sum())
    bars = go.Bar(
        x=names,
        y=sizes,
        marker_color=colours,
        texttemplate="%{y:,}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return plotting.finished(go.Figure(bars).update_yaxes(title="Messages"), 240)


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
