"""Seats, commands and the dialogue of a multiplayer table. It does no I/O."""
