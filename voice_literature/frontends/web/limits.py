"""The size and rate limits on a browser's traffic. docs/network.md lists them."""

MAX_TEXT_BYTES = 4 * 1024
MAX_FRAME_BYTES = 64 * 1024
MAX_POST_BYTES = 512 * 1024
MAX_BACKLOG_BYTES = 16 * 1024 * 1024
"""The limit on data queued for a tab that has stopped reading."""
MESSAGES_PER_SECOND = 100
LINES_PER_SECOND = 15
"""Typed commands are slow to parse, and block the event loop that all seats share."""
BYTES_PER_SECOND = 256 * 1024
BURST_SECONDS = 5
"""After a network stall, this many seconds of each rate may arrive at once."""
PING_SECONDS = 5.0
IDLE_TIMEOUT = 20.0
RECONNECT_GRACE_SECONDS = 5.0
"""A guest whose page reconnects within this time is not reported as disconnected."""
CONNECTION_BURST = 20
CONNECTIONS_PER_SECOND = 2
"""New connections to one seat."""
MAX_UNSEATED = 24
"""The limit on browsers that have opened a table's link but have no seat."""
BAD_TOKEN_BURST = 20
BAD_TOKEN_DELAY = 0.25
"""After `BAD_TOKEN_BURST`, invalid tokens arriving more often than this are delayed by as many seconds."""
