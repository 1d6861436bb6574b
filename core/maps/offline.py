"""What the files that are passed on have in common: a map's page, and the report."""

import re
from pathlib import Path

from markupsafe import Markup, escape

from ..model.names import NAMED_MODELS, listed_models, location_of, title_of

PLOTLY_CONFIG = {"displaylogo": False, "showSendToCloud": False}


def with_bold(markdown: str) -> Markup:
    """Everything but **bold** stays text."""
    return Markup(re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", str(escape(markdown))))


def is_folder(model: str) -> bool:
    """Whether its name is a place on this machine, and not one that a reader could look up."""
    named = model in NAMED_MODELS or model in listed_models()
    return not named and Path(location_of(model)).is_absolute()


def public_name(model: str) -> str:
    """A folder goes by its last part, since its path is no business of the reader's."""
    return Path(location_of(model)).name if is_folder(model) else title_of(model)
