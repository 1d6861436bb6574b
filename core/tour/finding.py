"""What a step of the story is, and what it finds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go

from ..progress import Progress
from .subject import Subject

Tables = Mapping[str, pd.DataFrame]
"""A step's measurements. Only these are stored: words and charts are made from them afresh."""
STOPGAP = "stopgap"
"""Among a step's tables, it marks them as the best to be had for now, and not to be kept."""


@dataclass(frozen=True, eq=False)
class Finding:
    headline: str
    """Plain text."""
    caption: str
    """Markdown with no mark but **bold**. It quotes neither a user's text nor a model's path."""
    figure: go.Figure | None = None
    """Reads on light and on dark. None if the model lacks what the step is about."""
    table: pd.DataFrame | None = None
    """The figures behind the caption. None only where `figure` is."""
    method: str = ""
    credits: tuple[str, ...] = ()
    link: Mapping[str, str] = field(default_factory=dict)
    """The URL parameters that open the step's full page on the same view."""


@dataclass(frozen=True, eq=False)
class Trial:
    """What came of trying something on a finding."""

    figure: go.Figure
    remark: str
    """Markdown. It quotes neither a user's text nor a model's path."""


@dataclass(frozen=True)
class Step:
    slug: str
    """Its name in a URL."""
    title: str
    """A word or two that hold for any model."""
    question: str
    page: str
    """The full page that goes further."""
    terms: tuple[str, ...]
    """The glossary's entries that its words rely on."""
    texts: Callable[[], object]
    """Every text that it reads, spelled out in full by its `repr`."""
    measure: Callable[[Subject, Progress], Tables]
    tell: Callable[[Subject, Tables], Finding]
    scores: bool = False
    """Whether it scores messages, and so depends on which label means rude."""
