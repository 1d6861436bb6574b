"""The Moderate page."""
