"""Trains the expert bot's networks by self-play."""
