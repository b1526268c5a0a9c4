"""Stored practice history and the statistics derived from it."""
