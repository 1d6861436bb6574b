"""The `babelscope` command. Each subcommand imports its heavy parts only when it runs."""

import sys

import typer

from ..errors import BabelscopeError
from . import train
from .console import say

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (train.train, train.export):
    cli.command()(command)


def main() -> None:
    try:
        cli(prog_name="babelscope")
    except BabelscopeError as error:
        say(f"Error: {error}")
        sys.exit(1)
