"""The `babelscope` command. Each subcommand imports its heavy parts only when it runs."""

import atexit
import logging
import sys

import typer

from ..errors import BabelscopeError
from ..runtime.garbage import collect_seldom, free_nothing
from . import (
    app,
    cache,
    compare,
    detect,
    evaluate,
    language_map,
    moderate,
    preview,
    report,
    retrieval,
    rudeness,
    serve,
    train,
)
from .console import say, with_option

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
cli.command()(app.app)
cli.command()(compare.compare)
cli.command()(retrieval.retrieval)
cli.command("map")(language_map.language_map)
cli.command()(detect.detect)
cli.command()(rudeness.rudeness)
cli.command()(moderate.score)
cli.command()(evaluate.evaluate)
cli.command()(serve.serve)
cli.command()(train.train)
cli.command()(train.export)
cli.command()(preview.preview)
cli.command()(report.report)
cli.command()(cache.cache)


@cli.callback(invoke_without_command=True)
def explore(context: typer.Context) -> None:
    """Open up a multilingual toxicity model. With no command, opens the explorer."""
    if context.invoked_subcommand is None:
        app.app()


def main() -> None:
    collect_seldom()
    atexit.register(free_nothing)
    logging.basicConfig(format="%(message)s")
    try:
        sys.exit(cli(prog_name="babelscope", standalone_mode=False) or 0)
    except BabelscopeError as error:
        say(f"Error: {with_option(error)}")
        sys.exit(1)
    except OSError as error:  # such as a full disk
        place = f" ({error.filename})" if error.filename else ""
        say(f"Error: {error.strerror or error}{place}.")
        sys.exit(1)
    except typer.TyperException as error:
        say(f"Error: {error.format_message()} See --help.")
        sys.exit(2)
