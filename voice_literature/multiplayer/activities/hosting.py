"""Host one table on this machine: a new one, or an unfinished one from `hosted.json`."""

import contextlib
import ssl
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial

from voice_literature.app.coaching import create_coach
from voice_literature.app.context import AppContext
from voice_literature.app.saving import describe_save, retry_pending_writes
from voice_literature.dialogue.prompts import prompt_yes_no
from voice_literature.errors import PlayerError
from voice_literature.multiplayer.activities.common import FinishedDealStore, resolve_player_name
from voice_literature.multiplayer.activities.table_dialogue import TableDialogue, TableServices
from voice_literature.multiplayer.lobby.invitation import InvitationChannels
from voice_literature.multiplayer.lobby.presence import OFFLINE, ONLINE
from voice_literature.multiplayer.lobby.state import OWNER_ID, TableState
from voice_literature.multiplayer.local_client import LocalClient
from voice_literature.multiplayer.network.access import DIRECT_ACCESS, AccessConfig
from voice_literature.multiplayer.network.addresses import (
    DEFAULT_PORT,
    LOOPBACK,
    ServerAddress,
    list_local_addresses,
    resolve_bind_address,
)
from voice_literature.multiplayer.network.authentication import configure_sni, generate_identity
from voice_literature.multiplayer.network.connection_limits import LimitedSocket
from voice_literature.multiplayer.network.discovery import publish_table
from voice_literature.multiplayer.network.server import JoinCodeVerifier
from voice_literature.multiplayer.persistence import TableSerializer, parse_state
from voice_literature.multiplayer.registry import TableRegistry
from voice_literature.multiplayer.tasks import run_in_background
from voice_literature.nlg.messages import Message, format_list, format_phrase, format_sentence, join_messages
from voice_literature.nlu.intents import Intent
from voice_literature.rules.notation import require_field
from voice_literature.settings.schema import Settings
from voice_literature.storage.multiplayer import HostedGameFile
from voice_literature.storage.pending_writes import retry_writes


@dataclass(frozen=True, slots=True)
class HostOptions:
    bind: str | None = None
    port: int | None = None
    name: str | None = None
    discard_unfinished: bool = False
    seed: int | None = None
    access: AccessConfig = DIRECT_ACCESS


@dataclass
class HostedTable:
    """The content of `hosted.json`."""

    state: TableState
    identity: str
    """The server's private key and certificate."""
    port: int

    def __post_init__(self) -> None:
        self._serializer = TableSerializer()

    @staticmethod
    def load_from_file(file: HostedGameFile, settings: Settings) -> HostedTable | None:
        """Raises `PlayerError` with the file's path and the next step."""
        try:
            if (data := file.read_data()) is None:
                return None
            port = require_field(data, "port", int) % 2**16
            return HostedTable(parse_state(data, settings), require_field(data, "identity", str), port)
        except PlayerError as error:
            raise file.create_read_error(error) from None

    def save_to_file(self, file: HostedGameFile) -> Message | None:
        """Return a message only when saving starts to fail or recovers."""
        return file.save_data(
            self._serializer.serialize_state(self.state) | {"identity": self.identity, "port": self.port}
        )


async def host_from_menu(app: AppContext, intent: Intent) -> Intent | None:
    return await host_table(app, HostOptions()) if await app.apply_chained_settings(intent) else None


async def host_table(app: AppContext, options: HostOptions) -> Intent | None:
    dialogue, file = app.dialogue, HostedGameFile()
    with file.acquire_lock():
        previous = None if options.discard_unfinished else HostedTable.load_from_file(file, dialogue.settings)
        # A disbanded table is stored only for its missed games.
        is_reopened = bool(
            previous and (previous.state.match or previous.state.person_ids or not previous.state.missed_games)
        )
        if previous and is_reopened:
            state = previous.state
            state.apply_settings(dialogue.settings)
        elif (name := await resolve_player_name(dialogue, options.name)) is None:
            return None
        else:
            state = TableState.create(name or format_phrase("friends.name.host").full, dialogue.settings)
        if previous:
            state.missed_games, state.former_tokens = previous.state.missed_games, previous.state.former_tokens
        state.next_seed = options.seed
        ports = (previous.port if previous else DEFAULT_PORT, 0) if options.port is None else (options.port,)
        with LimitedSocket.bind_first_free_port(resolve_bind_address(options.bind), ports) as server_socket:
            hosted = HostedTable(state, previous.identity if previous else generate_identity(), server_socket.port)
            return await HostSession(app, hosted, file, server_socket, options.access).run(is_reopened=is_reopened)


class HostSession:
    """Serves one `Table`, saves it to `file`, and runs its owner's dialogue."""

    def __init__(
        self,
        app: AppContext,
        hosted: HostedTable,
        file: HostedGameFile,
        server_socket: LimitedSocket,
        access: AccessConfig,
    ) -> None:
        assert app.browser_gateway
        self._app = app
        self._gateway = app.browser_gateway
        self._hosted = hosted
        self._state = hosted.state
        self._file = file
        self._server_socket = server_socket
        self._access = access
        self._addresses = [ServerAddress(host, server_socket.port) for host in list_local_addresses(server_socket.host)]
        self._finished_deals = FinishedDealStore()
        self._registry = TableRegistry()
        table = self._registry.add_table(hosted.state, self._save_state)
        try:
            self._verifier = JoinCodeVerifier(hosted.state, hosted.identity)
        except ValueError, ssl.SSLError:
            raise file.create_read_error(format_phrase("friends.fault.damaged").full) from None
        self._client = LocalClient(table, OWNER_ID, self._finished_deals.save_game)

    async def run(self, *, is_reopened: bool) -> Intent | None:
        """Return the intent with which the host leaves."""
        app, state = self._app, self._state
        is_offline = self._addresses[0].host == LOOPBACK and not (
            self._server_socket.is_loopback or self._access.public_origin
        )
        greeting = join_messages(
            format_sentence(f"friends.host.{'reopened' if is_reopened else 'open'}"),
            format_sentence("friends.host.resumed") if state.is_playing else None,
            format_sentence("friends.host.offline") if is_offline else None,
        )
        app.dialogue.confirm_quit = self._confirm_exit
        try:
            async with self._serve_guests():
                self._client.connect()
                exit_intent = await TableDialogue(app.dialogue, self._client, self._create_services()).run(greeting)
                if state.is_playing and self._file.is_failing:
                    self._save_state()
                if recovered := retry_pending_writes():
                    await app.dialogue.send_message(recovered)
                if state.is_playing and app.exit_notice:
                    await app.dialogue.send_message(app.exit_notice)
                return exit_intent
        finally:
            app.dialogue.confirm_quit = None
            if not state.is_playing:
                self._disband_table()
            elif self._file.is_failing:
                self._save_state()

    @property
    def _address_message(self) -> Message:
        addresses = format_list((Message.from_text(str(address)) for address in self._addresses), "or")
        return format_sentence("friends.host.address", addresses=addresses)

    def _create_services(self) -> TableServices:
        app, build_link = self._app, partial(self._access.build_link, self._addresses[0])
        channels = InvitationChannels(self._address_message, build_link, self._gateway.display_qr_code)
        return TableServices(
            lambda: self._finished_deals.match,
            partial(create_coach, app),
            app.get_name_warnings,
            self._confirm_exit,
            app.apply_chained_settings,
            self._save_on_request,
            self._describe_missed_games,
            invitation_channels=channels,
        )

    @contextlib.asynccontextmanager
    async def _serve_guests(self) -> AsyncIterator[None]:
        """Run the table, accept connections and advertise over mDNS during the block."""
        listener, verifier, certificate = self._server_socket, self._verifier, self._access.certificate
        tls = configure_sni(certificate, verifier.tls) if certificate else verifier.tls
        async with (
            run_in_background(publish_table(listener.host, listener.port, self._on_discovery_failure)),
            self._gateway.open_site(self._registry, listener, self._access).serve(tls, verifier),
        ):
            yield

    async def _confirm_exit(self, intent: Intent) -> bool:
        """Leaving stops the table for every guest."""
        dialogue, roster = self._app.dialogue, self._client.roster
        if not (dialogue.ui.is_realtime and roster.filter_other_seats(*ONLINE)):
            return True
        prompt = format_sentence(f"friends.host.{'suspend' if roster.is_playing else 'close'}")
        if not (is_confirmed := await prompt_yes_no(dialogue, prompt)) and not dialogue.has_pending_input:
            await dialogue.send_message(format_sentence("friends.host.staying"))
        return is_confirmed

    def _disband_table(self) -> None:
        """Keep the file only if it has a missed game, or the only copy of the last one."""
        if self._finished_deals.is_failing:
            self._app.exit_notice = retry_pending_writes()
        if self._finished_deals.is_failing:
            return
        self._state.disband()
        if self._state.missed_games:
            self._hosted.save_to_file(self._file)
        else:
            self._file.delete_file()

    def _describe_missed_games(self) -> Message | None:
        roster = self._client.roster
        if not (names := list(map(roster.format_seat_name, roster.filter_other_seats(*OFFLINE)))):
            return None
        key = "record_not_kept" if self._file.is_failing else "record_kept"
        return format_sentence(f"friends.host.{key}", players=format_list(names))

    def _save_on_request(self) -> Message:
        self._save_state()
        announcements = retry_writes()
        is_failing = self._file.is_failing or self._finished_deals.is_failing
        return join_messages(describe_save(failing=is_failing), *announcements)

    def _save_state(self) -> None:
        if save_message := self._hosted.save_to_file(self._file):
            self._client.inbox.put(save_message)
        exit_notice = format_sentence("games.not_saved" if self._file.is_failing else "friends.host.kept")
        self._app.exit_notice = exit_notice if self._state.is_playing else None

    def _on_discovery_failure(self) -> None:
        self._client.inbox.put(join_messages(format_sentence("friends.host.unannounced"), self._address_message))
