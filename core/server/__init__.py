"""The detector behind Perspective's API."""

from .app import create_app, listen, run

__all__ = ["create_app", "listen", "run"]
