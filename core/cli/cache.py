"""`babelscope cache`."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import settings
from ..errors import BabelscopeError
from .console import say


class Action(StrEnum):
    SHOW = "show"
    CLEAR = "clear"


def cache(
    action: Annotated[Action, Argument(help="What to do.")] = Action.SHOW,
    corpora: Annotated[bool, Option("--corpora", help="Clear the downloaded corpora too.")] = False,
) -> None:
    """Show or clear what is kept on disk. Models are in Hugging Face's own cache."""
    import pandas as pd

    from ..corpora import downloads
    from ..runtime import cache as results
    from ..tables import write_table

    rows = []
    for name, limit, clearable in (
        (results.FOLDER, settings.disk_cache_bytes() / 1e6, True),
        (downloads.FOLDER, None, corpora),
    ):
        folder = settings.cache_folder() / name
        if action is Action.CLEAR and clearable and os.path.lexists(folder):
            shutil.rmtree(folder, onerror=_unless_in_use)
            say(f"Cleared the {name}.")
        sizes = list(_file_sizes(folder))
        rows.append((name, len(sizes), round(sum(sizes) / 1e6, 2), limit, str(folder)))
    write_table(pd.DataFrame(rows, columns=["cache", "files", "mb", "limit_mb", "folder"]), None)


def _unless_in_use(_: object, path: str, failure: Any) -> None:
    """A running server may add and remove entries meanwhile."""
    if (error := failure[1]).errno not in (errno.ENOTEMPTY, errno.ENOENT):
        raise BabelscopeError(
            f"Cannot clear {path} ({error.strerror or error}). Stop other runs of Babelscope, "
            "and check the folder's permissions."
        ) from error


def _file_sizes(folder: Path) -> Iterator[int]:
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # a running server may have just removed it
                yield Path(parent, name).stat().st_size
