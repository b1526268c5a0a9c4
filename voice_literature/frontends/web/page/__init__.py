"""The page's requests, view models and audio."""
