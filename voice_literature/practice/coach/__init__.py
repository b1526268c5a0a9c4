"""In-game coaching for Practice mode."""
