"""Failures that a user can mend."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

on_shared_server = ContextVar("on_shared_server", default=False)
"""Whether this thread works for a visitor, who must learn nothing about the server's files."""

_log = logging.getLogger(__name__)


class BabelscopeError(Exception):
    """Its message is one line that names the cause and the fix, and is shown as it stands.

    `argument` names the parameter that mends it, such as `text_column`. A command adds its option
    of that name to the message, and a page may show its control.
    """

    def __init__(self, message: str, *, argument: str | None = None) -> None:
        super().__init__(message)
        self.argument = argument


class _InBriefError(BabelscopeError):
    """Its cause is in the log already."""


@contextmanager
def operators_concern(summary: str) -> Iterator[None]:
    """For failures whose message may name a path: a visitor gets `summary`, the log the rest."""
    try:
        yield
    except BabelscopeError as error:
        if not on_shared_server.get():
            raise
        if not isinstance(error, _InBriefError):
            _log.warning("%s", error)
        raise _InBriefError(
            f"{summary} Try again, or tell whoever runs this server: its log has the cause."
        ) from None


def first_line(error: BaseException) -> str:
    """Another library's error, short enough to quote inside one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".")[:200] if lines else type(error).__name__


def unexpected(error: BaseException) -> BabelscopeError:
    """An error's text may quote a message or name a path, so the log gets only where it arose."""
    kind, frames = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    _log.error("Unexpected %s:\n%s", kind, frames)
    return BabelscopeError(
        f"Something unexpected went wrong ({kind if on_shared_server.get() else first_line(error)})"
        ". Try again; the server's log says where."
    )
