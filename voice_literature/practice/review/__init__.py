"""Post-game analysis of a finished deal."""
