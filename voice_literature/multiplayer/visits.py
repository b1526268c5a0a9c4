"""The devices that are connected to one table, and their addresses."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from ipaddress import ip_network

from voice_literature.multiplayer.limits import AddressUsage, UsageByAddress

LOCAL_NETWORK = "local"


def get_network(address: str) -> str:
    """Return a key that devices behind one router share, or "" for the unknown `address` ""."""
    return LOCAL_NETWORK if address and ip_network(address).is_private else address


class TableStoppedError(ConnectionError):
    """The table stopped for a restart. The visitor's seat is kept, so their client should reconnect."""


class VisitTracker:
    """`is_known` returns whether the table has a seat, an application or a record for a digest."""

    def __init__(self, usages: UsageByAddress, is_known: Callable[[str], bool]) -> None:
        self.entry_times: dict[str, float] = {}
        """When each known digest last connected."""
        self.addresses: dict[str, str] = {}
        """By digest, during its visit."""
        self._usages = usages
        self._is_known = is_known
        self._visit_counts: Counter[str] = Counter()
        self._deadlines: set[asyncio.Timeout] = set()

    def get_usage(self, digest: str) -> AddressUsage:
        """Outside `track_visit`, the address is unknown."""
        return self._usages.get_usage(self.addresses.get(digest, ""))

    @asynccontextmanager
    async def track_visit(self, digest: str, address: str) -> AsyncIterator[None]:
        """Charge `digest`'s commands to `address` during the block. Raises `TableStoppedError` at `abort_visits`."""
        self.addresses[digest], self.entry_times[digest] = address, time.monotonic()
        self._visit_counts[digest] += 1
        try:
            async with asyncio.timeout(None) as deadline:
                self._deadlines.add(deadline)
                yield
        except TimeoutError as error:
            raise TableStoppedError("The table stopped.") if deadline.expired() else error from None
        finally:
            self._deadlines.discard(deadline)
            self._visit_counts -= Counter([digest])
            self.addresses = {key: self.addresses[key] for key in self._visit_counts}
            self.entry_times = {
                key: entered_at
                for key, entered_at in self.entry_times.items()
                if key in self._visit_counts or self._is_known(key)
            }

    def abort_visits(self) -> None:
        while self._deadlines:
            self._deadlines.pop().reschedule(0)
