"""Filling the report's templates. Everything that goes in is escaped, but for our own files."""

import functools
import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from ... import glossary
from ...maps.export import PLOTLY_CONFIG, public_name, with_bold
from ...model.names import NAMED_MODELS
from .. import Finding, Step, Subject
from . import provenance
from .figures import printable
from .tables import sheet_of

_HERE = Path(__file__).parent
_FOLDERS = _HERE / "templates", _HERE.parents[1]  # the second has slide.js


def report_page(subject: Subject, found: Mapping[Step, Finding]) -> str:
    name, today = public_name(subject.model), date.today()
    credits = (credit for finding in found.values() for credit in finding.credits)
    template = _environment().get_template("report.html")
    return template.render(
        name=name,
        phrase=subject.phrase if subject.model in NAMED_MODELS else name,
        day=f"{today.day} {today:%B %Y}",
        findings=found,
        model=provenance.model_facts(subject),
        credits=list(dict.fromkeys(credits)),
        training=provenance.training_credits(subject),
        settings=provenance.settings(subject),
        command=provenance.command(subject),
        plotly=get_plotlyjs(),
        plotly_config=PLOTLY_CONFIG,
    )


def report_name(model: str) -> str:
    """So that the reports on two models do not replace each other."""
    short = model if model in NAMED_MODELS else public_name(model).rpartition("/")[2]
    return "-".join(["babelscope-report", *re.findall(r"\w+", short[:80].lower())]) + ".html"


@functools.cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDERS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        with_bold=with_bold, printable=printable, sheet=sheet_of, explained=glossary.explain
    )
    return environment
