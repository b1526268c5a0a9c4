"""Train the speech model's adaptation to noise and background speech."""
