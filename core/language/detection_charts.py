"""Charts of detected languages."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from .. import plotting
from ..languages import UNDETERMINED, language_name
from .detector import LEAST_CONFIDENCE, verdicts
from .text import percent

_MOST_CANDIDATES = 4
_LEAST_DRAWN = 0.01
_MOST_BARS = 20


def candidates(texts: Sequence[str], probabilities: pd.DataFrame) -> go.Figure:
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


def language_counts(languages: "pd.Series[str]") -> go.Figure:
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
