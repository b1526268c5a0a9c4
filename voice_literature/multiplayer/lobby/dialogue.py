"""The dialogues of a seated person who has no hand to play, and the answers to questions about the roster."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from voice_literature.dialogue.display import DisplayOption
from voice_literature.dialogue.manager import DialogueManager, IntentHandler
from voice_literature.dialogue.user_interface import WaitOptions
from voice_literature.game.introductions import answer_lineup_query
from voice_literature.game.seat_client import GameAdjourned, NotificationQueue
from voice_literature.multiplayer.lobby.announcements import describe_new_guests, describe_presence, describe_teams
from voice_literature.multiplayer.lobby.client import TableClient
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlg.rule_descriptions import describe_rules
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import TABLE_TOPICS, Intent
from voice_literature.rules.ruleset import RULE_NAMES

LOBBY_TOPICS = ("lobby", "company", "hosting", "rename", "settings", "always")
ROSTER_QUERY_KINDS = (IntentKind.WHO_IS_HERE, IntentKind.TEAMS, IntentKind.RULES, IntentKind.LEVELS)
APPLICANT_KINDS = (IntentKind.APPROVE_REQUEST, IntentKind.DECLINE_REQUEST, IntentKind.REASSIGN_SEAT)
HOST_ONLY_KINDS = (
    IntentKind.SWAP,
    IntentKind.PUT,
    IntentKind.REMOVE,
    IntentKind.RENAME,
    IntentKind.JOIN_CODE,
    IntentKind.ADDRESS,
    IntentKind.LINK,
    IntentKind.BOT_LEVEL,
    IntentKind.SHUFFLE,
    IntentKind.INVITE,
    IntentKind.SHARE_ROOM,
    IntentKind.SEPARATE_ROOMS,
    *APPLICANT_KINDS,
)
HOST_ONLY_SETTINGS = ("rules", "mode", "players", "opponents", "teammates", "chat", "first_refusal", *RULE_NAMES)
_COMMON_OPTIONS = (IntentKind.TEAMS, IntentKind.RULES, IntentKind.SETTINGS, IntentKind.MENU)
_HOST_OPTIONS = (IntentKind.START, IntentKind.SWAP, IntentKind.SHUFFLE, IntentKind.REMOVE)


async def run_lobby_dialogue(
    dialogue: DialogueManager,
    client: TableClient,
    intent_handler: IntentHandler,
    warn_about_names: Callable[[tuple[str, ...]], Awaitable[None]],
    greeting: Message,
) -> Intent | None:
    """Return the intent with which the player leaves, or None once the phase ends.

    `intent_handler` gets each intent first. `warn_about_names` is called when the names change.
    """
    inbox, previous_roster, is_host = client.inbox, client.roster, client.roster.is_host
    options = _create_options(*(_HOST_OPTIONS if is_host else ()), *_COMMON_OPTIONS)
    title = format_sentence("friends.title.lobby", host=client.roster.host_name)
    with (
        dialogue.enter_activity(*LOBBY_TOPICS, intent_handler=intent_handler),
        dialogue.use_display(title=title, options=options),
    ):
        await dialogue.send_message(greeting)
        while await _send_inbox_messages(dialogue, inbox):
            roster = client.roster
            if is_host and (seating := describe_new_guests(previous_roster, roster)).full:
                await dialogue.send_message(seating)
            previous_roster = roster
            names_changed = roster.names != dialogue.context.names
            dialogue.context = replace(dialogue.context, names=roster.names, seat=roster.seat)
            if names_changed:
                await warn_about_names(roster.names)
            intent = await dialogue.receive_intent(WaitOptions(stop_event=inbox.not_empty, is_required=is_host))
            if isinstance(intent, Intent) and intent.kind == IntentKind.MENU:
                return intent
            if isinstance(intent, Intent) and intent.kind not in (IntentKind.STOP, IntentKind.WAIT):
                key = f"{'help' if intent.kind == IntentKind.HELP else 'waiting'}.{'host' if is_host else 'guest'}"
                await dialogue.send_message(
                    format_sentence(f"friends.{key}", host=roster.host_name, player=roster.names[1])
                )
    return None


async def run_standby_dialogue(
    dialogue: DialogueManager, client: TableClient, intent_handler: IntentHandler
) -> Intent | None:
    """Like `run_lobby_dialogue`, during a game, with no card displayed. Any command ends the phase."""
    inbox, roster, prompt = client.inbox, client.roster, format_sentence("friends.standby")
    with (
        dialogue.enter_activity("company", *TABLE_TOPICS, intent_handler=intent_handler, names=roster.names),
        dialogue.use_display(options=_create_options(IntentKind.RESUME_SEAT)),
    ):
        await dialogue.send_message(prompt)
        while await _send_inbox_messages(dialogue, inbox):
            intent = await dialogue.receive_intent(WaitOptions(stop_event=inbox.not_empty))
            if isinstance(intent, Intent) and intent.kind == IntentKind.MENU:
                return intent
    return None


def _create_options(*kinds: IntentKind) -> tuple[DisplayOption, ...]:
    return tuple(DisplayOption(format_sentence(f"friends.option.{kind}"), Intent(kind)) for kind in kinds)


async def _send_inbox_messages(dialogue: DialogueManager, inbox: NotificationQueue) -> bool:
    """Output the queued messages until a command interrupts. Return False at `GameAdjourned`."""
    while not dialogue.has_pending_input and (notification := inbox.pop()):
        if isinstance(notification, GameAdjourned):
            return False
        if isinstance(notification, Message):
            await dialogue.send_message(notification)
    return True


def answer_roster_query(roster: Roster, intent: Intent) -> Message | None:
    """Return the answer to a query, the rejection of a guest's host-only `intent`, or None."""
    is_setting = intent.kind in (IntentKind.SET, IntentKind.SETTING) and intent.option in (*HOST_ONLY_SETTINGS, "bots")
    if not roster.is_host and (is_setting or intent.kind in HOST_ONLY_KINDS):
        return format_sentence("friends.rejected.host_only", host=roster.host_name)
    match intent.kind:
        case IntentKind.WHO_IS_HERE:
            return describe_presence(roster)
        case IntentKind.TEAMS:
            return describe_teams(roster)
        case IntentKind.RULES:
            return join_messages(format_sentence("friends.mode", mode=roster.mode.value), describe_rules(roster.rules))
        case _:
            return answer_lineup_query(intent, roster.lineup)
