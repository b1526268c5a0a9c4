"""The daily practice session and the daily challenge."""
