"""The rate limiter, and a server's limits in total and for each client address. docs/club.md lists a club's."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class TokenBucket:
    """Holds up to `burst` tokens, and gains `rate` tokens per second."""

    def __init__(self, rate: float, burst: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._rate = rate
        self._burst = self._tokens = burst
        self._clock = clock
        self._refilled_at = clock()

    @property
    def tokens(self) -> float:
        now = self._clock()
        self._tokens = min(self._burst, self._tokens + (now - self._refilled_at) * self._rate)
        self._refilled_at = now
        return self._tokens

    @property
    def is_full(self) -> bool:
        return self.tokens == self._burst

    def try_consume(self, tokens: float = 1) -> bool:
        if self.tokens < tokens:
            return False
        self._tokens -= tokens
        return True

    def add_tokens(self, tokens: float) -> None:
        self._tokens += tokens

    def get_retry_delay(self) -> float:
        """Return the seconds until one token is available."""
        return max(0.0, (1 - self.tokens) / self._rate)


@dataclass(frozen=True, slots=True)
class Rate:
    per_second: float
    burst: int

    def create_bucket(self) -> TokenBucket:
        return TokenBucket(self.per_second, self.burst)


@dataclass(frozen=True, slots=True)
class ServerLimits:
    """The defaults are a club's."""

    tables: int = 500
    connections: int = 4000
    pages: int = 48
    """Browsers whose dialogue and voice run on the server."""
    microphones: int = 4
    """Pages whose speech the server recognizes."""
    tables_per_address: int = 10
    connections_per_address: int = 64
    pages_per_address: int = 20
    names: Rate = Rate(1 / 10, 30)
    """For each address: opening a table, joining one, and renaming a player."""
    chat: Rate = Rate(1, 40)
    """For each address, in addition to each person's own limit."""
    messages: Rate = Rate(50, 1000)
    """For each address. Further messages are delayed, so that no client makes its bots play at the CPU's speed."""
    page_commands: Rate = Rate(15, 75)
    """For all the pages of an address together, since parsing a command blocks every table."""
    idle_seconds: float = 24 * 3600
    """A table expires after this long with no change."""
    abandoned_seconds: float = 30 * 60
    """The same, for a table with no connection and no unfinished game."""


_UNLIMITED = Rate(1e9, 10**9)
HOSTED_LIMITS = ServerLimits(names=_UNLIMITED, chat=_UNLIMITED, messages=_UNLIMITED)
"""A hosted table's guests may all have one address, so only the table's own limits apply."""


class AddressUsage:
    """What one address currently uses."""

    def __init__(self, limits: ServerLimits) -> None:
        self.connection_count = 0
        self.table_ids: set[str] = set()
        self.names = limits.names.create_bucket()
        self.chat = limits.chat.create_bucket()
        self.messages = limits.messages.create_bucket()
        self.page_commands = limits.page_commands.create_bucket()

    @property
    def is_unused(self) -> bool:
        buckets = self.names, self.chat, self.messages, self.page_commands
        return not (self.connection_count or self.table_ids) and all(bucket.is_full for bucket in buckets)

    @contextmanager
    def count_connection(self) -> Iterator[None]:
        self.connection_count += 1
        try:
            yield
        finally:
            self.connection_count -= 1


class UsageByAddress:
    """Addresses are kept in memory only, and only while they use something."""

    def __init__(self, limits: ServerLimits) -> None:
        self._limits = limits
        self._usages: dict[str, AddressUsage] = {}

    def get_usage(self, address: str) -> AddressUsage:
        """`address` is a result of `normalize_address`."""
        if address not in self._usages:
            self._usages[address] = AddressUsage(self._limits)
        return self._usages[address]

    def release_table(self, table_id: str) -> None:
        for usage in self._usages.values():
            usage.table_ids.discard(table_id)

    def prune_unused(self) -> None:
        self._usages = {address: usage for address, usage in self._usages.items() if not usage.is_unused}
