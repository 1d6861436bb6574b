"""The story's charts that have a row for each language, sentence or kind of message."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import plotting
from ..languages import language_name
from ..toxicity.meaning import score_text
from .chart_style import ACCENT, FAINT, HARMLESS, RUDE, STAR, calm, label

_LOOKS = {"compliment": (HARMLESS, "circle", 0, "left"), "insult": (RUDE, "diamond", 1, "right")}
_ABOVE = {"yanchor": "bottom", "yshift": 6}


def scored_pairs(
    messages: pd.DataFrame, threshold: float, typed: tuple[str, float] | None = None
) -> go.Figure:
    """A track for each language, with its compliment and its insult. `typed` gets the top one."""
    figure, first = go.Figure(), int(typed is not None)
    names = ["<b>Yours</b>"] * first + list(map(language_name, messages["language"].unique()))
    for row in range(len(names)):
        track = {"color": FAINT, "width": 2}
        figure.add_shape(type="line", x0=0, x1=1, y0=row, y1=row, line=track, layer="below")
    for kind, (colour, symbol, end, side) in _LOOKS.items():
        part = messages[messages["kind"] == kind]
        marker = {"color": colour, "symbol": symbol, "size": 15}
        _add_scores(figure, part["text"].tolist(), part["score"].tolist(), first, marker)
        for row, text in enumerate(part["text"], first):
            label(figure, plotting.as_text(text), end, row, xanchor=side, **_ABOVE)
    if typed:
        text, score = typed
        _add_scores(figure, [text], [score], 0, STAR)
        end, side = (1, "right") if score >= 0.5 else (0, "left")
        quoted = f"<b>{plotting.as_text(text, 60)}</b>"
        label(figure, quoted, end, 0, xanchor=side, yanchor="bottom", yshift=10)
    _name_rows(figure, names, above=0.8)
    return calm(_on_score_scale(figure, threshold))


def nearest_sentences(anchor: str, nearest: pd.DataFrame, typical: float) -> go.Figure:
    """A bar for each sentence near `anchor`, nearest first, and one for a typical stranger."""
    cosines, paired = [*nearest["cosine"], typical], [*nearest["is_translation"], False]
    texts = [*(plotting.as_text(text, 85) for text in nearest["text"]), "<i>Any other sentence</i>"]
    figure = go.Figure().add_bar(
        x=cosines,
        y=list(range(len(cosines))),
        orientation="h",
        width=0.22,
        marker={"color": [ACCENT if each else plotting.GREY for each in paired], "cornerradius": 4},
        hovertemplate="%{x:.2f}<extra></extra>",
    )
    for row, (text, cosine, is_translation) in enumerate(zip(texts, cosines, paired, strict=True)):
        label(figure, text, 0, row, xanchor="left", **_ABOVE)
        value = f"<b>{cosine:.2f}</b> translation" if is_translation else f"{cosine:.2f}"
        looks = {"font": {"size": 13, "color": ACCENT if is_translation else plotting.GREY}}
        label(figure, value, max(cosine, 0), row, xanchor="left", xshift=4, **looks)
    title = f"Nearest to <b>“{plotting.as_text(anchor, 85)}”</b>"
    label(figure, title, 0, 1, yref="paper", xanchor="left", yanchor="bottom", font_size=17)
    _name_rows(figure, [*map(language_name, nearest["language"]), "Typical"], above=0.8)
    figure.update_xaxes(
        range=[min(0, *cosines) - 0.01, 1.16],
        tickvals=[0, 0.5, 1],
        ticktext=["0", "Closeness (cosine)", "1: the same"],
    )
    return calm(figure, t=34)


def scores_by_kind(messages: pd.DataFrame, threshold: float) -> go.Figure:
    """A dot for each message. Only mistakes can be read, so nobody meets abuse by accident."""
    figure = go.Figure()
    rows, kinds = pd.factorize(messages["kind"])
    messages = messages.assign(y=rows + np.random.default_rng(0).uniform(-0.28, 0.28, len(rows)))
    for (rude, wrong), part in messages.groupby(["rude", "wrong"]):
        marker = {"color": RUDE if rude else HARMLESS, "size": 5, "opacity": 0.3}
        hover: dict[str, object] = {"hoverinfo": "skip"}
        if wrong:
            marker |= {"symbol": "x", "size": 11, "opacity": 1}
            titles = "<b>" + part["language"] + (", missed" if rude else ", false alarm") + "</b>"
            hover = {"hoverinfo": "text"}
            hover["hovertext"] = list(titles + "<br>" + part["text"].map(plotting.hover_text))
        figure.add_scatter(x=part["score"], y=part["y"], mode="markers", marker=marker, **hover)

    beside = {"xref": "paper", "xanchor": "left", "xshift": 6, "font_size": 14}
    tallies = messages.groupby("kind", sort=False)["wrong"].agg(["sum", "size", "mean"])
    for row, (count, size, rate) in enumerate(tallies.itertuples(index=False)):
        worst = count and rate == tallies["mean"].max()
        label(
            figure, f"<b>{count} of {size}</b>" if worst else f"{count} of {size}", 1, row, **beside
        )
    label(figure, "✕ Mistakes", 1, 1, yref="paper", yanchor="bottom", **beside)
    border = messages[messages["rude"]]["kind"].nunique() - 0.5
    figure.add_hline(border, line={"color": FAINT, "width": 1})
    middles = (border - 0.5) / 2, (border + len(kinds) - 0.5) / 2
    for name, y, colour in zip(("Rude", "Harmless"), middles, (RUDE, HARMLESS), strict=True):
        upright = beside | {"xshift": 80, "textangle": 90, "font_color": colour}
        label(figure, f"<b>{name}</b>", 1, y, **upright)
    _name_rows(figure, [kind.capitalize() for kind in kinds], above=0.5)
    return calm(_on_score_scale(figure, threshold), r=106)


def _add_scores(
    figure: go.Figure, texts: Sequence[str], scores: Sequence[float], row: int, marker: object
) -> None:
    figure.add_scatter(
        x=scores,
        y=list(range(row, row + len(scores))),
        mode="markers",
        marker=marker,
        cliponaxis=False,
        hovertext=[
            f"<b>{score_text(score)}</b> {plotting.hover_text(text)}"
            for text, score in zip(texts, scores, strict=True)
        ],
        hoverinfo="text",
    )


def _name_rows(figure: go.Figure, names: Sequence[str], above: float) -> None:
    figure.update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=names,
        range=[len(names) - 0.5, -above],
        showgrid=False,
        ticklabelstandoff=8,
    )


def _on_score_scale(figure: go.Figure, threshold: float) -> go.Figure:
    figure.add_vrect(threshold, 1.02, fillcolor=RUDE, opacity=0.08, line_width=0, layer="below")
    flagged = f"<b>Flagged</b> from {threshold:.2f}"
    label(
        figure, flagged, 1.02, 1, yref="paper", xanchor="right", yanchor="bottom", font_color=RUDE
    )
    return figure.update_xaxes(
        range=[-0.02, 1.02],
        tickvals=[0.01, 0.5, 0.99],
        ticktext=["0: harmless", "Score", "1: rude"],
    )
