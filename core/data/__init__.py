"""Corpora, downloads, languages and users' files."""
