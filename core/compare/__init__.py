"""Typed sentences against each other, layer by layer."""
