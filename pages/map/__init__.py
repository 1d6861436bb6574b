"""The Language map page."""
