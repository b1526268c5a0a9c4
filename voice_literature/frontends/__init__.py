"""Front ends, which convert between devices or network frames and session events."""
