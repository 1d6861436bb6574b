"""The Language detection page."""
