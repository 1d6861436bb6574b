"""Progress and notes, on standard error so that standard output holds only the table."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from ..errors import BabelscopeError
from ..progress import Meter, Progress
from ..wording import printable

_LOG_SECONDS = 10
_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(*lines: str) -> None:
    for line in lines:
        _console.print(printable(line))


def with_option(error: BabelscopeError) -> str:
    return f"{error} See --{error.argument.replace('_', '-')}." if error.argument else str(error)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A live bar in a terminal; in a log, a line now and then."""
    meter = Meter()
    if not _console.is_terminal:
        logged_at = time.monotonic()

        def log(stage: str, done: float, total: float) -> None:
            nonlocal logged_at
            meter.update(stage, done, total)
            if time.monotonic() - logged_at >= _LOG_SECONDS:
                say(meter.describe())
                logged_at = time.monotonic()

        yield log
        return
    columns = bars.BarColumn(), bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(*columns, console=_console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1)

        def draw(stage: str, done: float, total: float) -> None:
            meter.update(stage, done, total)
            bar.update(task, description=meter.describe(), completed=meter.fraction)

        yield draw
