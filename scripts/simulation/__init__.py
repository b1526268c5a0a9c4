"""Simulated speech, acoustics, sound cards and players, for benchmarks and tests."""
