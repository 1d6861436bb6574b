"""Parallel corpora: the starter one, downloads, and users' own."""
