"""A checked message as typed and as read, with the words behind its score marked."""

import html
from collections.abc import Callable

from streamlit.delta_generator import DeltaGenerator

from babelscope.core.toxicity.detector import Check
from babelscope.core.toxicity.disguises import Span
from babelscope.core.toxicity.highlights import Highlight

_LEGEND = '<mark class="main">main cause</mark> <mark>lesser</mark>'


def show(place: DeltaGenerator, check: Check, found: list[Highlight] | None) -> None:
    """`found` is None until the highlights are ready, and for a message with no need of them."""
    reading = check.reading
    title = "As typed" if reading.disguises else "The message"
    if check.long:
        title = "The worst passage of this long message"
    legend = "" if found is None else _LEGEND if found else "no single word stands out"
    parts = [
        f"<small>{title}<span>{legend}</span></small>",
        _marked(reading.typed, reading.typed_span, check, found or []),
    ]
    if reading.disguises:
        parts += ["<small>As read</small>", _marked(reading.text, lambda s: s, check, found or [])]
    place.html(f'<div class="checked">{"".join(parts)}</div>')


def _marked(text: str, locate: Callable[[Span], Span], check: Check, found: list[Highlight]) -> str:
    done, last = locate(check.worst) if check.long else (0, len(text))
    parts = ["… " * (done > 0)]
    for highlight in found:
        start, end = locate(highlight.span)
        if start >= done:  # words read out of one emoji share its place
            kind = ' class="main"' * highlight.main
            parts += [
                html.escape(text[done:start]),
                f"<mark{kind}>{html.escape(text[start:end])}</mark>",
            ]
            done = end
    parts += [html.escape(text[done:last]), " …" * (last < len(text))]
    return f'<p dir="auto">{"".join(parts)}</p>'.replace("\n", "<br>")
