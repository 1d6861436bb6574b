"""The detector: scores, disguises, highlights and evaluation."""
