"""Memory drills: question generation, adaptive difficulty and practice sessions."""
