"""The terminal front end: keyboard input, plain-text output and screen readers."""
