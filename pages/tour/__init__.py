"""The Tour page."""
