"""Audio puzzles extracted from bot games and the player's own games."""
