"""Deduction, memory and move selection from one seat's view. No I/O."""
