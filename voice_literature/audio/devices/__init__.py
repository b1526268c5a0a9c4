"""Microphone and speaker streams, over PortAudio."""
