"""The game runner, seat clients, the ask and claim dialogues, announcements and pacing. No I/O."""
