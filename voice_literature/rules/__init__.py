"""Game rules: cards, moves, deals, matches and per-seat views. No I/O."""
