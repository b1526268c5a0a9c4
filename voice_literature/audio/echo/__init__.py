"""Acoustic echo cancellation: keep the game's playback out of the recognizer's input."""
