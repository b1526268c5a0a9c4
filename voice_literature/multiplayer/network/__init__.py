"""Sockets, TLS, authentication and discovery. No other part of `multiplayer` imports aiohttp."""
