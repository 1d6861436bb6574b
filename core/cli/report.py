"""`babelscope report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..errors import BabelscopeError
from . import options
from .console import say, showing_progress


def report(
    model: Annotated[
        str | None,
        Option(
            help="One model for every finding: a short name, a Hugging Face id or a folder. "
            "Default: detector for scores, and xlm-r-toxic for layers."
        ),
    ] = None,
    toxic_label: options.ToxicLabel = None,
    device: options.Device = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="An .html file. Default: babelscope-report-MODEL.html."),
    ] = None,
) -> None:
    """Write the tour's findings as one HTML file, which opens offline and prints."""
    from ..tables import check_writable, write_file
    from ..tour import Models, findings, report_name, report_page

    models = Models.of(model, toxic_label, device)
    output = output or Path(report_name(models))
    if output.suffix.lower() not in (".html", ".htm"):
        raise BabelscopeError(
            f"The report is an HTML file, so it cannot be {output}. End the name in .html; "
            "for a PDF, print that from a browser."
        )
    check_writable(output)
    with showing_progress() as progress:
        found = findings(models, progress)
    write_file(report_page(models, found).encode(), output)
    say(*(finding.headline for finding in found.values()), f"Wrote {output}.")
