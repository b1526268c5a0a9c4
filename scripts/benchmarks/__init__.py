"""Benchmarks. Run one from the project root, as `python -m scripts.benchmarks.hearing`."""
