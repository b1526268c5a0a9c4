"""A fitted intent classifier, for wordings that the grammar does not cover. It never yields a move."""
