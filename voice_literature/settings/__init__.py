"""The settings schema and its validation. No I/O."""
