"""The dialogue of a browser guest, which runs in the server's process.

It has no menu and keeps records in memory, so it cannot access the server's files.
"""

import contextlib
import json
from collections.abc import Callable

from voice_literature.app.session import create_session
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.platform import Platform
from voice_literature.dialogue.prompts import prompt_yes_no
from voice_literature.dialogue.user_interface import SessionExit
from voice_literature.game.hooks import GameCoach
from voice_literature.multiplayer.activities.table_dialogue import TableDialogue, TableServices
from voice_literature.multiplayer.lobby.client import JoinError, rotate_record
from voice_literature.multiplayer.lobby.commands import ChangeSettings, LeaveTable
from voice_literature.multiplayer.lobby.dialogue import HOST_ONLY_SETTINGS
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.lobby.invitation import InvitationChannels
from voice_literature.multiplayer.lobby.panels import RecordPanel
from voice_literature.multiplayer.lobby.prompts import prompt_for_name, wait_in_queue
from voice_literature.multiplayer.local_client import LocalClient
from voice_literature.multiplayer.table import Table
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.coach.seat_coach import SeatCoach
from voice_literature.practice.review.review_dialogue import ReviewDialogue
from voice_literature.rules.legality import IllegalMoveError
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Seat
from voice_literature.rules.record import parse_match, serialize_match
from voice_literature.settings.schema import Settings
from voice_literature.settings.store import SettingsListener

LEFT, OLD_LINK = "left", "old_link"
HOST_MACHINE_SETTINGS = ("model", "natural_voices", "microphone", "speaker")


class BrowserGuest:
    """The session of the browser `digest`. It can change no setting of this machine, or of another's table."""

    def __init__(
        self,
        platform: Platform,
        save_settings: SettingsListener,
        digest: str,
        address: str,
        invitation_channels: InvitationChannels,
        farewell_section: str = "friends.page",
    ) -> None:
        self.app = create_session(platform, save_settings, guest_guard=self._can_apply_settings)
        self.digest = digest
        self.address = address
        self.seated_name: str | None = None
        self._dialogue = self.app.dialogue
        self._invitation_channels = invitation_channels
        self._farewell_section = farewell_section
        self._table: Table | None = None
        self._match: Match | None = None
        self._record_panels: tuple[RecordPanel, ...] = ()
        self._record_game_id: str | None = None

    async def visit_table(
        self, table: Table, get_token: Callable[[], str], name: str | None = None, greeting: Message | None = None
    ) -> str:
        """Run the dialogue at `table`, and return why it ended, as a key under `friends.ended`.

        `get_token` returns the invitation token with which the browser came. With a `name`, it is not prompted for one.
        Cancellation keeps the seat reserved. Raises `TableStoppedError` if the table restarts.
        """
        dialogue, state, preferences = self._dialogue, table.state, self._dialogue.preferences
        dialogue.reset_state()
        dialogue.update_display(title=format_sentence("friends.title.table", host=state.build_roster(0).host_name))
        # A host's change resends all the table's settings, so they must start from the table's.
        preferences.apply_settings(ChangeSettings.from_settings(state.settings).apply_to(preferences.settings))
        self._table = table
        try:
            async with table.visits.track_visit(self.digest, self.address):
                person_id = await self._acquire_seat(table, get_token, name)
                self.seated_name = state.names[state.people[person_id]]
                return await self._run_client(LocalClient(table, person_id, self._store_record), greeting)
        except JoinError as rejection:
            await dialogue.send_message(Message.from_text(str(rejection)))
            return rejection.reason
        except SessionExit:
            return LEFT
        finally:
            self._table = None

    async def _can_apply_settings(self, dialogue: DialogueManager, new: Settings) -> bool:
        changed_names = {
            name
            for name in (*HOST_ONLY_SETTINGS, *HOST_MACHINE_SETTINGS)
            if dialogue.settings.get(name) != new.get(name)
        }
        state = self._table.state if self._table else None
        if changed_names and state and state.person_ids.get(self.digest) != state.host_id:
            refusal = format_sentence("friends.rejected.host_only", host=state.build_roster(0).host_name)
        elif changed_names.intersection(HOST_MACHINE_SETTINGS):
            refusal = format_sentence("club.server_setting")
        else:
            return True
        await dialogue.send_message(refusal)
        return False

    async def _acquire_seat(self, table: Table, get_token: Callable[[], str], name: str | None) -> int:
        """Return the guest's person ID. Raises `JoinError` if the invitation has expired or the table has closed."""
        dialogue, state, digest = self._dialogue, table.state, self.digest
        if digest not in state.person_ids and (missed_game := state.missed_games.get(digest)):
            self._store_record(missed_game.game_id, missed_game.seat, parse_match(missed_game.record))
            dialogue.update_display(panels=self._record_panels)
            await dialogue.send_message(format_sentence("friends.page.missed_the_end"))
        while digest not in state.person_ids:
            if table.is_closed:
                raise JoinError(table.closing_reason)
            if digest in state.applicants:
                await self._wait_in_queue(table)
            elif get_token() != state.invitation.token:
                raise JoinError(OLD_LINK)
            elif (name := name or await prompt_for_name(dialogue)) and get_token() == state.invitation.token:
                state.missed_games.pop(digest, None)
                reason, name = table.submit_application(digest, name), None
                if reason and not table.is_closed:
                    await dialogue.send_message(format_sentence(f"friends.refused.{reason}"))
        return state.person_ids[digest]

    async def _wait_in_queue(self, table: Table) -> None:
        application, is_withdrawn = table.open_application(self.digest), False
        try:
            is_withdrawn = not await wait_in_queue(self._dialogue, lambda: application.status, application.changed)
        finally:
            table.close_application(application, withdraw=is_withdrawn)
        if not (is_withdrawn or application.status or table.is_closed):
            await self._dialogue.send_message(format_sentence(f"friends.refused.{DisconnectReason.DECLINED}"))

    async def _run_client(self, client: LocalClient, greeting: Message | None) -> str:
        """Connect `client` and run its dialogue until either ends. Disconnect, and return why it ended."""

        def get_record_panels() -> tuple[RecordPanel, ...]:
            is_unfinished = client.roster.is_playing and client.roster.game_id == self._record_game_id
            return () if is_unfinished else self._record_panels

        services = TableServices(
            lambda: self._match,
            self._create_coach,
            self._get_name_warnings,
            self._confirm_exit,
            self.app.apply_chained_settings,
            get_panels=get_record_panels,
            invitation_channels=self._invitation_channels,
        )
        client.connect()
        try:
            with contextlib.suppress(SessionExit):
                await TableDialogue(self._dialogue, client, services).run(greeting)
            self._dialogue.update_display(panels=get_record_panels())
            if not client.end_error:
                is_seat_kept = client.roster.is_playing
                await (client.close() if is_seat_kept else client.send_command(LeaveTable()))
                message = format_sentence(f"{self._farewell_section}.{'seat_kept' if is_seat_kept else 'left'}")
                await self.app.ui.send_message(message, self._dialogue.context)
            return client.end_error.reason if client.end_error else LEFT
        finally:
            await client.close()

    async def _confirm_exit(self, intent: Intent) -> bool:
        dialogue = self._dialogue
        if intent.kind != IntentKind.MENU:
            await dialogue.send_message(format_sentence("friends.page.only_the_table"))
        elif await prompt_yes_no(dialogue, format_sentence("friends.page.leave")):
            return True
        elif not dialogue.has_pending_input:
            await dialogue.send_message(format_sentence("friends.page.staying"))
        return False

    async def _get_name_warnings(self, names: tuple[str, ...]) -> list[Message]:
        return await self.app.ui.get_name_warnings(names) if self.app.ui.can_hear else []

    def _create_coach(self, get_finished_match: Callable[[], Match | None]) -> GameCoach:
        dialogue = self._dialogue

        async def handle_review(intent: Intent) -> bool:
            if intent.kind != IntentKind.REVIEW:
                return False
            if (match := get_finished_match()) is None:
                await dialogue.send_message(format_sentence("review.none"))
            elif exit_intent := await ReviewDialogue(
                dialogue, match, lambda _: format_sentence("friends.page.no_file")
            ).run():
                dialogue.push_intent(exit_intent)
            else:
                next_deal = None if match.finished else format_sentence("table.next_deal")
                await dialogue.send_message(join_messages(format_sentence("review.closed"), next_deal))
            return True

        return SeatCoach(dialogue, handle_review)

    def _store_record(self, game_id: str, seat: Seat, match: Match) -> Message | None:
        """Keep `match` in memory with `seat` rotated to 0. Return any error message."""
        try:
            self._match = rotate_record(seat, match)
        except IllegalMoveError:
            return format_sentence("friends.unturnable")
        content = json.dumps(serialize_match(self._match), ensure_ascii=False).encode()
        self._record_panels = (RecordPanel(f"literature-{game_id}.json", content),)
        self._record_game_id = game_id
        return None
