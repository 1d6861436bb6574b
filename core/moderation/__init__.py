"""Scoring messages, and training and measuring detectors."""
