"""Session wiring and the activities that the main menu starts."""
