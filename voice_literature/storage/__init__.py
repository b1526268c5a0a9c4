"""Persistence of settings, saved games, progress and speech models."""
