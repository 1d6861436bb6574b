"""Charts of typed sentences."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from .. import plotting
from ..languages import UNDETERMINED, language_name
from ..model.names import model_titles
from ..model.views import View, along
from .compute import Alignment, Comparison
from .text import cosine_text

_MOST_LABELLED_CELLS = 8
_ROW_OF_DIGITS = 540  # type size times digits that fit across one matrix


def cosine_by_layer(
    comparisons: Sequence[Comparison], pooling: str, anchor: int, chosen: View | None = None
) -> go.Figure:
    """Raw beside centred. The band is the first model's; a second model is dashed."""
    titles = (f"Raw cosine with sentence {anchor + 1}", "Centred: without what all sentences share")
    models = model_titles(comparison.model for comparison in comparisons)
    figure = make_subplots(cols=2, subplot_titles=titles, horizontal_spacing=0.08)
    for column, centred in enumerate((False, True), 1):
        for number, comparison in enumerate(comparisons):
            if comparison.reference or not centred:
                model = number, models[comparison.model]
                traces = _layer_traces(comparison, pooling, anchor, centred, *model)
                figure.add_traces(traces, rows=1, cols=column)
    if not comparisons[0].reference:
        figure.add_annotation(
            text="Measuring unrelated sentences…", x=0.77, y=0.5, xref="paper", yref="paper"
        ).update_annotations(showarrow=False, xanchor="center")
    for number, comparison in enumerate(comparisons if len(comparisons) > 1 else ()):
        line = {"color": plotting.GREY, "dash": plotting.DASHES[number]}
        name = plotting.as_text(models[comparison.model], 30)
        figure.add_scatter(x=[None], y=[None], mode="lines", line=line, name=name)
    views = along((view for comparison in comparisons for view in comparison.views), pooling)
    figure.update_xaxes(plotting.layer_axis(view.tick for view in views))
    if chosen in views:
        axes = ("", "2") if comparisons[0].reference else ("",)
        figure.update_layout(shapes=[plotting.marked_layer(views.index(chosen), a) for a in axes])
    figure.update_annotations(font_size=14)
    figure.update_layout(legend=plotting.LEGEND_BELOW)
    return plotting.finished(
        figure, 305 + 22 * ((len(comparisons[0].texts) + 2 * len(comparisons) - 3) // 4)
    )


def cosine_matrices(comparison: Comparison, view: View) -> go.Figure:
    """Raw beside centred, each on a colour scale of its own."""
    titles = (f"Raw cosine at {view.title}", "Centred")
    figure = make_subplots(
        cols=2, subplot_titles=titles, shared_yaxes=True, horizontal_spacing=0.03
    )
    for column, centred in enumerate((False, True) if comparison.reference else (False,), 1):
        figure.add_trace(_matrix(comparison, view, centred), row=1, col=column)
    rows = range(len(comparison.texts))
    _label_cells(
        figure, [str(row + 1) for row in rows], [_name(comparison, row, 30) for row in rows]
    )
    return plotting.finished(
        figure.update_annotations(font_size=14, yshift=4), max(290, 22 * len(rows))
    )


def token_alignment(alignment: Alignment, rows: Sequence[str], columns: Sequence[str]) -> go.Figure:
    down, across = ([plotting.as_text(token) for token in side] for side in (rows, columns))
    figure = go.Figure(
        go.Heatmap(
            z=alignment.cosines,
            text=np.where(alignment.mutual, "●", ""),
            texttemplate="%{text}",
            customdata=[[f"{a} ↔ {b}" for b in across] for a in down],
            hovertemplate="%{customdata}: %{z:.2f}<extra></extra>",
            colorscale=plotting.SCALE,
            colorbar={
                "title": {"text": "Centred cosine", "side": "right", "font_size": 14},
                "thickness": 10,
            },
            xgap=1,
            ygap=1,
        )
    )
    _label_cells(figure, across, down)
    figure.update_xaxes(side="top")  # in sight, however long the first sentence is
    return plotting.finished(figure, min(900, max(260, 50 + 18 * len(rows))))


def _layer_traces(
    comparison: Comparison, pooling: str, anchor: int, centred: bool, model_number: int, model: str
) -> list[go.Scatter]:
    views = along(comparison.views, pooling)
    ticks, places = [view.tick for view in views], [comparison.views.index(view) for view in views]
    cosines, baseline = comparison.cosines(centred)[:, anchor], comparison.baseline(centred)
    standings = baseline.standing(cosines) if baseline else None
    in_legend = not centred and model_number == 0
    traces = []
    if baseline and model_number == 0:
        low, _, high = baseline.band()[:, places]
        name = "9 in 10 unrelated pairs"
        traces.append(
            plotting.band(
                ticks,
                low,
                high,
                plotting.GREY,
                name=name,
                legendgroup=name,
                showlegend=in_legend,
                legendrank=1001,
            )
        )
    for row, marker in _markers(comparison, anchor).items():
        hovers = [
            f"{_hover(comparison, row)}<br>{plotting.as_text(model)}, "
            f"{comparison.views[place].title}: <b>{cosine_text(cosines[place, row])}</b>"
            + ("" if standings is None else _standing(standings[place, row]))
            for place in places
        ]
        traces.append(
            go.Scatter(
                x=ticks,
                y=cosines[places, row],
                name=_name(comparison, row, 18),
                legendgroup=str(row),
                showlegend=in_legend,
                mode="lines+markers",
                marker=marker,
                line={"color": marker["color"], "dash": plotting.DASHES[model_number]},
                hovertext=hovers,
                hoverinfo="text",
            )
        )
    return traces


def _markers(comparison: Comparison, anchor: int) -> dict[int, dict[str, str]]:
    """A language's first line has its colour. Other lines get colours that no language here has."""
    rows = [row for row in range(len(comparison.texts)) if row != anchor]
    owners: dict[str, int] = {}
    for row in rows if comparison.languages else ():
        if (code := comparison.languages[row]) != UNDETERMINED:
            owners.setdefault(plotting.language_style(code)["color"], row)
    markers = {row: plotting.language_style(comparison.languages[row]) for row in owners.values()}
    everything = [plotting.series_style(index) for index in range(len(plotting.PALETTE))]
    spare = cycle([each for each in everything if each["color"] not in owners] or everything)
    return {row: markers.get(row) or next(spare) for row in rows}


def _matrix(comparison: Comparison, view: View, centred: bool) -> go.Heatmap:
    index, cosines = comparison.views.index(view), comparison.cosines(centred)
    texts = np.array([_hover(comparison, row) for row in range(len(comparison.texts))], object)
    figures = np.vectorize(cosine_text, [object])(cosines[index])
    hovers = "<b>" + figures + "</b><br>" + texts[:, None] + "<br>" + texts
    if baseline := comparison.baseline(centred):
        hovers += np.vectorize(_standing, [object])(baseline.standing(cosines)[index])
    diagonal = np.eye(len(texts), dtype=bool)  # always 1, so it would use up the colour scale
    others = cosines[index][~diagonal]
    depths = (cosines[index] - others.min()) / (np.ptp(others) or 1)
    return go.Heatmap(
        z=np.where(diagonal, np.nan, depths),
        zmin=0,
        zmax=1,
        text=np.where(diagonal, "", np.vectorize(plotting.cell_text, [object])(figures, depths)),
        textfont_size=min(14, _ROW_OF_DIGITS / (len(texts) * max(map(len, figures[~diagonal])))),
        texttemplate="%{text}" if len(texts) <= _MOST_LABELLED_CELLS else None,
        customdata=hovers,
        hovertemplate="%{customdata}<extra></extra>",
        hoverongaps=False,
        colorscale=plotting.SCALE,
        showscale=False,
        xgap=2,
        ygap=2,
    )


def _label_cells(figure: go.Figure, across: list[str], down: list[str]) -> None:
    """On numbered axes, since equal labels would merge into one category."""
    plain = {"showgrid": False, "zeroline": False}
    figure.update_xaxes(plain, tickvals=list(range(len(across))), ticktext=across)
    figure.update_yaxes(plain, tickvals=list(range(len(down))), ticktext=down, autorange="reversed")


def _name(comparison: Comparison, row: int, most: int) -> str:
    return f"{_label(comparison, row)} · {plotting.as_text(comparison.texts[row], most)}"


def _hover(comparison: Comparison, row: int) -> str:
    return f"{_label(comparison, row)} · {plotting.hover_text(comparison.texts[row])}"


def _label(comparison: Comparison, row: int) -> str:
    code = comparison.languages[row] if comparison.languages else UNDETERMINED
    return str(row + 1) if code == UNDETERMINED else f"{row + 1} {language_name(code)}"


def _standing(share: float) -> str:
    return f"<br>above {share:.1%} of unrelated pairs"
