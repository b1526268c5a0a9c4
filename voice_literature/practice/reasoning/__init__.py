"""Human-readable proofs of card locations."""
