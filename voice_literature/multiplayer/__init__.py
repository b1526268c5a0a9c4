"""Hosting and joining games over a network."""
