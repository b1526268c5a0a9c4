"""The hosting and joining activities."""
