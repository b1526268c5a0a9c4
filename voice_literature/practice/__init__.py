"""Lessons, coaching, drills, puzzles, review and progress tracking. No I/O."""
