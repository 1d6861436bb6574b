"""The story's findings as one HTML file that opens offline and prints."""

from .page import report_name, report_page

__all__ = ["report_name", "report_page"]
