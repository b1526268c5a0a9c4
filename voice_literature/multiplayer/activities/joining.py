"""Discover a hosted table, join it, and play there with credentials and records on this machine."""

import asyncio
import contextlib
from ipaddress import IPv4Address

from voice_literature.app.context import AppContext
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.user_interface import WaitOptions
from voice_literature.errors import PlayerError
from voice_literature.multiplayer.activities.common import resolve_player_name
from voice_literature.multiplayer.activities.remote_guest import report_lost_seat, run_remote_guest
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.credentials import normalize_join_code
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.lobby.prompts import prompt_for_join_code, prompt_for_name
from voice_literature.multiplayer.network.addresses import ServerAddress, filter_reachable, resolve_bind_address
from voice_literature.multiplayer.network.client import TableConnector
from voice_literature.multiplayer.network.discovery import discover_tables
from voice_literature.multiplayer.protocol.client import Admission, GameOverError
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intents import Intent
from voice_literature.rules.names import sanitize_text
from voice_literature.storage.multiplayer import TicketStore

MAX_THROTTLED_ATTEMPTS = 5
_LOW_PRIORITY_REASONS = ("unreachable", "protocol_error", DisconnectReason.WRONG_CODE)
"""In rising priority. Of several hosts' rejections, report the one that accepted the code."""


async def join_from_menu(app: AppContext, intent: Intent) -> Intent | None:
    return await join_table(app, None, None, None, None)


async def join_table(
    app: AppContext, address: ServerAddress | None, bind: str | None, code: str | None, name: str | None
) -> Intent | None:
    async def discover_addresses() -> list[ServerAddress]:
        return [address] if address else await filter_reachable(await discover_tables(_resolve_discovery_address(bind)))

    with contextlib.closing(TicketStore()) as tickets:
        if address is None:
            await app.dialogue.send_message(format_sentence("friends.guest.searching"))
        connector = TableConnector(discover_addresses)
        joiner = TableJoiner(app.dialogue, connector, tickets, await discover_addresses())
        admission = await joiner.join_with_credential(name, try_last_address=address is None)
        admission = admission or await joiner.join_with_code(code, name)
        if not (admission and connector.credential):
            return None
        return await run_remote_guest(app, admission, connector.credential, connector.reconnect, tickets)


class TableJoiner:
    """Obtains a seat, or a position in the queue, from a host at one of `addresses`."""

    def __init__(
        self, dialogue: DialogueManager, connector: TableConnector, tickets: TicketStore, addresses: list[ServerAddress]
    ) -> None:
        self._dialogue = dialogue
        self._connector = connector
        self._tickets = tickets
        self._addresses = addresses

    async def join_with_credential(self, name: str | None, *, try_last_address: bool) -> Admission | None:
        """Rejoin with a stored credential. `try_last_address` reaches a host beyond mDNS range."""
        tickets = self._tickets.list_available(name and sanitize_text(name))
        credentials = [ticket for ticket in tickets if "://" not in ticket.table]  # A club's has its URL there.
        if not credentials:
            return None
        addresses = list(self._addresses)
        if try_last_address and not addresses:
            with contextlib.suppress(PlayerError):
                addresses.append(ServerAddress.from_string(credentials[0].address))
        for address in addresses:
            try:
                return await self._connector.resume_seat(address, credentials)
            except GameOverError as error:
                await report_lost_seat(self._dialogue, error, self._tickets, self._connector.credential)
            except JoinError:
                pass
        return None

    async def join_with_code(self, given_code: str | None, given_name: str | None) -> Admission | None:
        """Return None if the player cancels. Piped input gets no second attempt."""
        dialogue = self._dialogue
        if not self._addresses:
            raise JoinError("none_found")
        name = await resolve_player_name(dialogue, given_name)
        code = None if given_code is None else normalize_join_code(given_code)
        while name is not None:
            if code is None and (code := await prompt_for_join_code(dialogue)) is None:
                break
            try:
                return await self._try_every_address(code, name)
            except JoinError as rejection:
                is_wrong_code = rejection.reason == DisconnectReason.WRONG_CODE
                is_correctable = (is_wrong_code and not given_code) or rejection.reason == DisconnectReason.NAME_TAKEN
                if not (dialogue.ui.is_realtime and is_correctable):
                    raise
                await dialogue.send_message(Message.from_text(str(rejection)))
                code, name = (None, name) if is_wrong_code else (code, await prompt_for_name(dialogue))
        return None

    async def _try_every_address(self, code: str, name: str) -> Admission:
        rejections = []
        for address in self._addresses:
            try:
                return await self._try_address(address, code, name)
            except JoinError as rejection:
                rejections.append(rejection)
        rank = {reason: index for index, reason in enumerate(_LOW_PRIORITY_REASONS)}
        raise max(rejections, key=lambda rejection: rank.get(rejection.reason, len(rank)))

    async def _try_address(self, address: ServerAddress, code: str, name: str) -> Admission:
        for _ in range(MAX_THROTTLED_ATTEMPTS):
            try:
                return await self._connector.request_seat(address, code, name, self._tickets.save_ticket)
            except JoinError as rejection:
                if self._connector.credential and rejection.reason != "unreachable":
                    self._tickets.delete_ticket(self._connector.credential)
                if rejection.reason != DisconnectReason.THROTTLED:
                    raise
                await self._wait_for_retry(rejection.retry_after)
        raise JoinError(DisconnectReason.THROTTLED)

    async def _wait_for_retry(self, seconds: int) -> None:
        if seconds > 2:
            await self._dialogue.send_message(format_sentence("friends.guest.slowed", seconds=seconds))
        timeout_event = asyncio.Event()
        asyncio.get_running_loop().call_later(seconds, timeout_event.set)
        while not timeout_event.is_set():
            await self._dialogue.receive_intent(WaitOptions(stop_event=timeout_event, is_required=False))


def _resolve_discovery_address(bind_option: str | None) -> str:
    bind = resolve_bind_address(bind_option)
    try:
        return str(IPv4Address(bind))
    except ValueError:
        message = format_sentence("friends.refused.bad_bind", address=sanitize_text(bind[:80]))
        raise PlayerError(message.full) from None
