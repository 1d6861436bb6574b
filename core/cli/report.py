"""`babelscope report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..errors import BabelscopeError
from ..model.names import SCORING_MODEL
from . import options
from .console import say, showing_progress


def report(
    model: options.Model = SCORING_MODEL,
    toxic_label: options.ToxicLabel = None,
    device: options.Device = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="An .html file. Default: babelscope-report-MODEL.html."),
    ] = None,
) -> None:
    """Write the tour's findings as one HTML file, which opens offline and prints."""
    from ..tables import check_writable, write_file
    from ..tour import Subject, findings
    from ..tour.report import report_name, report_page

    output = output or Path(report_name(model))
    if output.suffix.lower() not in (".html", ".htm"):
        raise BabelscopeError(
            f"The report is an HTML file, so it cannot be {output}. End the name in .html; "
            "for a PDF, print that from a browser."
        )
    check_writable(output)
    with showing_progress() as progress:
        subject = Subject.of(model, toxic_label=toxic_label, device=device, progress=progress)
        found = findings(subject, progress)
    write_file(report_page(subject, found).encode(), output)
    say(*(finding.headline for finding in found.values()), f"Wrote {output}.")
