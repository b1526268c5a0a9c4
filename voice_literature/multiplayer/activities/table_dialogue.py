"""A seated person's dialogue, which follows the table between the lobby and its games.

It is the same for a host and a guest, in process or remote. All file I/O is in `TableServices`.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from voice_literature.app.lineup import set_bot_level
from voice_literature.bots.beliefs import ContradictionError
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import prompt_yes_no
from voice_literature.game.game_dialogue import GameDialogue
from voice_literature.game.hooks import GameCoach, GameHooks
from voice_literature.game.input_context import REPLAY_KINDS
from voice_literature.game.seat_client import GameAdjournedError, SeatClient
from voice_literature.game.side_swap import SWAPPED, compare_results
from voice_literature.menus.main_menu import ACTIVITY_KINDS
from voice_literature.multiplayer.lobby import announcements, commands
from voice_literature.multiplayer.lobby.client import JoinError, TableClient
from voice_literature.multiplayer.lobby.dialogue import (
    APPLICANT_KINDS,
    HOST_ONLY_KINDS,
    ROSTER_QUERY_KINDS,
    answer_roster_query,
    run_lobby_dialogue,
    run_standby_dialogue,
)
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.lobby.invitation import InvitationAnnouncer, InvitationChannels
from voice_literature.multiplayer.lobby.panels import ActionPanel, ChatPanel, list_actions
from voice_literature.multiplayer.lobby.presence import BLOCKING
from voice_literature.multiplayer.lobby.seat_commands import SeatCommandHandler, handle_chat_intent
from voice_literature.multiplayer.lobby.shared_room import TableRoom
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlg.names import format_number
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.match import Match
from voice_literature.settings.schema import Settings

_NORMAL_END_REASONS = (*DisconnectReason, "game_over")
_OTHER_ACTIVITY_KINDS = {*ACTIVITY_KINDS} - {IntentKind.NEW_GAME, IntentKind.SETTINGS, *REPLAY_KINDS}
_EXIT_KINDS = (IntentKind.MENU, IntentKind.QUIT)


async def _accept_intent(intent: Intent) -> bool:
    return True


@dataclass(frozen=True, slots=True)
class TableServices:
    """The dependencies that differ between a person's own machine and a server."""

    get_record: Callable[[], Match | None]
    """Returns the latest stored deals, with the person in seat 0."""
    create_coach: Callable[[Callable[[], Match | None]], GameCoach]
    get_name_warnings: Callable[[tuple[str, ...]], Awaitable[list[Message]]]
    confirm_exit: Callable[[Intent], Awaitable[bool]] = _accept_intent
    """Returns whether the intent may end the dialogue, and gives any prompt or reason itself."""
    apply_chained_settings: Callable[[Intent], Awaitable[bool]] = _accept_intent
    save_game: Callable[[], Message] = lambda: format_sentence("friends.guest.saved")
    get_closing_message: Callable[[], Message | None] = lambda: None
    get_panels: Callable[[], tuple[object, ...]] = tuple
    invitation_channels: InvitationChannels = field(default_factory=InvitationChannels)


class TableDialogue:
    def __init__(self, dialogue: DialogueManager, client: TableClient, services: TableServices) -> None:
        self._dialogue = dialogue
        self._client = client
        self._services = services
        self._invitation = InvitationAnnouncer(dialogue, client, services.invitation_channels)
        self._seat_commands = SeatCommandHandler(dialogue, client, self._invitation)
        self._sent_warnings: set[Message] = set()

    async def run(self, greeting: Message | None = None) -> Intent | None:
        """Return the intent with which the person leaves, or None if the table ended the session.

        `greeting` replaces the one that names the host and the seat. Raises `JoinError` if the connection fails.
        """
        dialogue, client, roster = self._dialogue, self._client, self._client.roster
        with (
            dialogue.preferences.use_listener(self._on_settings_change),
            dialogue.use_piped_kinds(self._list_piped_kinds),
            self._use_listeners(),
        ):
            welcome = format_sentence("friends.guest.seated", host=roster.host_name, name=roster.names[roster.seat])
            await dialogue.send_message(greeting or welcome)
            await self._invitation.announce_on_arrival()
            if roster.announcer_seat is not None:
                await dialogue.send_message(announcements.describe_room(roster))
            while not client.end_error:
                inbox, intent = client.inbox, await self._run_phase()
                if intent is None:
                    if not (client.roster.game_id or client.roster.is_host or client.end_error):
                        await dialogue.send_message(
                            format_sentence("friends.guest.lobby", host=client.roster.host_name)
                        )
                elif await self._handle_exit_intent(intent):
                    return intent
                elif client.inbox is inbox:
                    client.resend_state()
        if client.end_error.reason not in _NORMAL_END_REASONS:
            raise client.end_error
        await dialogue.send_message(Message.from_text(str(client.end_error)))
        return None

    @contextmanager
    def _use_listeners(self) -> Iterator[None]:
        """During the block, keep the display current, report input, and validate the table's size."""
        dialogue, client = self._dialogue, self._client
        title = format_sentence("friends.title.table", host=client.roster.host_name)
        with dialogue.use_display(title=title, panels=(), room=None):
            client.listeners.append(self._refresh_display)
            dialogue.command_listeners.append(self._report_input)
            dialogue.preferences.validators.append(self._validate_settings)
            self._refresh_display()
            try:
                yield
            finally:
                client.listeners.remove(self._refresh_display)
                dialogue.command_listeners.remove(self._report_input)
                dialogue.preferences.validators.remove(self._validate_settings)

    def _refresh_display(self) -> None:
        client, roster = self._client, self._client.roster
        actions = (ActionPanel(options),) if (options := list_actions(roster)) else ()
        chat = (ChatPanel(tuple(client.chat_lines), client.sent_chat_count),) if roster.allows_chat else ()
        panels = (roster, *actions, *self._invitation.panels, *self._services.get_panels(), *chat)
        self._dialogue.update_display(panels=panels, room=TableRoom.from_client(client))

    def _report_input(self) -> None:
        self._client.send_command(commands.ReportInput())

    def _validate_settings(self, new: Settings) -> Message | None:
        roster, is_changed = self._client.roster, new.players != self._dialogue.settings.players
        if not (roster.is_host and is_changed and new.players < len(roster.people)):
            return None
        return format_sentence("friends.host.too_few_seats", count=format_number(len(roster.people)))

    def _list_piped_kinds(self) -> tuple[IntentKind, ...]:
        """List the intents with which a script can unblock a game. Moves stay queued until they are needed."""
        roster = self._client.roster
        if roster.game_id is None:
            return (
                *ROSTER_QUERY_KINDS,
                *HOST_ONLY_KINDS,
                IntentKind.START,
                IntentKind.CHAT,
                IntentKind.HELP,
                *_EXIT_KINDS,
            )
        is_stalled = self._client.is_reconnecting or roster.filter_other_seats(*BLOCKING)
        stalled_kinds = (IntentKind.WHO_IS_HERE, IntentKind.SUBSTITUTE, IntentKind.REMOVE, *_EXIT_KINDS)
        return (
            IntentKind.CHAT,
            *(stalled_kinds if is_stalled else ()),
            *(APPLICANT_KINDS if is_stalled or roster.applicants else ()),
        )

    def _on_settings_change(self, old: Settings, new: Settings) -> None:
        command = commands.ChangeSettings.from_settings(new)
        if self._client.roster.is_host and command != commands.ChangeSettings.from_settings(old):
            self._client.send_command(command)

    async def _run_phase(self) -> Intent | None:
        """Return the intent that ended the dialogue of the current phase, or None if the phase ended."""
        dialogue, client, roster = self._dialogue, self._client, self._client.roster
        if seat_client := client.seat_client:
            return await self._run_game(seat_client)
        if roster.game_id:
            return await run_standby_dialogue(dialogue, client, self._handle_intent)
        greeting = announcements.describe_lobby(roster)
        return await run_lobby_dialogue(dialogue, client, self._handle_intent, self._warn_about_names, greeting)

    async def _run_game(self, seat_client: SeatClient) -> Intent | None:
        client, services, is_host = self._client, self._services, self._client.roster.is_host
        await self._warn_about_names(client.roster.names)
        if decisions := announcements.describe_pending_decisions(client.roster):
            seat_client.inbox.put(decisions)

        def get_record() -> Match | None:
            return services.get_record() if client.finished_deals.deals else None

        def get_closing_message() -> Message | None:
            record = get_record()
            parts = compare_results(record) if record else None, services.get_closing_message()
            return join_messages(*parts) if any(parts) else None

        hooks = GameHooks(
            get_record,
            get_closing_message,
            services.save_game,
            allows_replay=is_host,
            allows_side_swap=is_host,
            is_guest=not is_host,
        )
        topics = ("company", "hosting", "rename") if is_host else ("company",)
        coach = services.create_coach(get_record)
        try:
            return await GameDialogue(self._dialogue, seat_client, coach, self._handle_game_intent, topics, hooks).run()
        except GameAdjournedError:
            return None
        except ContradictionError:
            # Each move passed validation, but no deal is consistent with all of them.
            raise JoinError("protocol_error") from None
        finally:
            seat_client.request_hold()

    async def _handle_exit_intent(self, intent: Intent) -> bool:
        """Execute an intent that ended a phase's dialogue. Return whether the person leaves the table."""
        dialogue, client = self._dialogue, self._client
        if intent.kind == IntentKind.MENU or intent.kind in _OTHER_ACTIVITY_KINDS:
            return True  # `_handle_intent` has confirmed it.
        if client.end_error or intent.kind not in (IntentKind.NEW_GAME, *REPLAY_KINDS):
            return await self._services.confirm_exit(intent)
        if intent.kind in REPLAY_KINDS:
            await self._start_rematch(intent)
        elif (
            (not client.roster.is_playing or await prompt_yes_no(dialogue, format_sentence("friends.host.abandon")))
            and await self._services.apply_chained_settings(intent)
            and await self._seat_commands.execute_command(commands.ReturnToLobby())
        ):
            await dialogue.send_message(format_sentence("friends.host.lobby"))
        return False

    async def _start_rematch(self, intent: Intent) -> None:
        command = commands.StartRematch(intent.kind == IntentKind.SAME_DEAL, intent.value == SWAPPED)
        await self._seat_commands.execute_command(command)

    async def _handle_game_intent(self, intent: Intent) -> bool:
        roster = self._client.roster
        if roster.is_host or self._client.end_error or intent.kind not in (IntentKind.NEW_GAME, *REPLAY_KINDS):
            return await self._handle_intent(intent)
        if intent.kind in REPLAY_KINDS and roster.is_host_absent:
            await self._start_rematch(intent)
        else:
            await self._dialogue.send_message(format_sentence("friends.guest.new_game", host=roster.host_name))
        return True

    async def _handle_intent(self, intent: Intent) -> bool:
        dialogue, client = self._dialogue, self._client
        if reply := answer_roster_query(client.roster, intent):
            await dialogue.send_message(reply)
        elif intent.kind == IntentKind.MENU or (intent.kind in _OTHER_ACTIVITY_KINDS and not client.roster.is_playing):
            return not await self._services.confirm_exit(intent)
        elif intent.kind == IntentKind.CHAT:
            await handle_chat_intent(dialogue, client, intent)
        elif intent.kind == IntentKind.BOT_LEVEL:
            await dialogue.send_message(set_bot_level(dialogue, intent, client.roster.lineup))
        elif intent.kind == IntentKind.RESUME_SEAT:
            await dialogue.send_notice(format_sentence("friends.welcome_back"))
        elif await self._seat_commands.handle_intent(intent):
            await self._warn_about_names(client.roster.names)
        else:
            return await self._invitation.handle_intent(intent)
        return True

    async def _warn_about_names(self, names: tuple[str, ...]) -> None:
        """Send each warning about names that are hard to recognize, once."""
        for warning in await self._services.get_name_warnings(names):
            if warning not in self._sent_warnings and await self._dialogue.send_message(warning):
                self._sent_warnings.add(warning)
