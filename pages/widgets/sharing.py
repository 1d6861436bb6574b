"""Telling a server that others can reach from one on the user's own machine."""

from urllib.parse import urlsplit

import streamlit as st

from babelscope.core import settings
from babelscope.core.errors import on_shared_server, operators_concern
from babelscope.core.model.names import shared_models

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def note_visitor() -> bool:
    """Whether the server is shared. If so, this run's errors and its jobs' name no path."""
    shared = (
        bool(settings.models())
        or not settings.is_local(st.get_option("server.address"))
        or _comes_from_elsewhere()
    )
    on_shared_server.set(shared)
    return shared


def offered_models() -> list[str] | None:
    """The only models that this visitor may use, or None if they may name any."""
    if not note_visitor():
        return None
    with operators_concern("This server's list of models has a mistake in it."):
        return list(shared_models())


def _comes_from_elsewhere() -> bool:
    """Behind a proxy, or under another ASGI server, Streamlit's own address says nothing."""
    headers = st.context.headers
    host = urlsplit(f"//{headers.get('Host', 'localhost')}").hostname
    return any(name in headers for name in _PROXY_HEADERS) or not (
        settings.is_local(host) and settings.is_local(st.context.ip_address or "localhost")
    )
