"""The prompts before a person has a seat: the name, the join code and the wait in the queue."""

import asyncio
from collections.abc import Callable

from voice_literature.dialogue.display import DisplayOption
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import EXIT_KINDS, prompt_yes_no
from voice_literature.dialogue.user_interface import WaitOptions
from voice_literature.multiplayer.lobby.credentials import normalize_join_code
from voice_literature.multiplayer.lobby.panels import NameForm
from voice_literature.multiplayer.lobby.state import JoinStatus
from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.names import LOCAL_PLAYER_NAME, InvalidNameError, validate_name


async def prompt_for_name(dialogue: DialogueManager) -> str | None:
    """Return a valid name, or None if the player cancels."""
    while True:
        form = (*dialogue.display.panels, NameForm())
        with dialogue.enter_activity("always", "naming"), dialogue.use_display(panels=form):
            text = await prompt_for_text(dialogue, format_sentence("friends.name.ask"))
        try:
            name = text and validate_own_name(text)
        except InvalidNameError as error:
            await dialogue.send_message(format_sentence("friends.name.bad", cause=error))
            continue
        if (
            not name
            or dialogue.is_typed
            or await prompt_yes_no(dialogue, format_sentence("friends.name.sure", name=name))
        ):
            return name


def validate_own_name(text: str) -> str:
    name = validate_name(text)
    if name.casefold() == LOCAL_PLAYER_NAME.casefold():
        raise InvalidNameError(format_phrase("friends.name.reserved").full)
    return name


async def prompt_for_join_code(dialogue: DialogueManager) -> str | None:
    """Return the normalized code, or None if the player cancels."""
    with dialogue.enter_activity("always", "join_code"):
        text = await prompt_for_text(
            dialogue, format_sentence("friends.code.ask"), format_sentence("friends.code.help")
        )
    return text and normalize_join_code(text)


async def prompt_for_text(dialogue: DialogueManager, prompt: Message, hint: Message | None = None) -> str | None:
    while (response := await dialogue.prompt_intent(prompt, hint)).kind not in (
        IntentKind.CANCEL,
        IntentKind.NO,
        *EXIT_KINDS,
    ):
        if response.kind == IntentKind.VALUE and response.text:
            return response.text
    return None


async def wait_in_queue(
    dialogue: DialogueManager, get_status: Callable[[], JoinStatus | None], changed: asyncio.Event
) -> bool:
    """Report each status until it is `SEATED` or None. Return False if the applicant cancels first."""
    options = (DisplayOption(format_sentence("friends.option.stop_waiting"), Intent(IntentKind.CANCEL)),)
    reported_status = None
    with dialogue.enter_activity("going_back", "settings", "always"), dialogue.use_display(options=options):
        while (status := get_status()) not in (None, JoinStatus.SEATED):
            changed.clear()
            if status is not reported_status:
                await dialogue.send_message(format_sentence(f"friends.queue.{status}"))
            intent = await dialogue.receive_intent(WaitOptions(stop_event=changed, is_required=False))
            if not isinstance(intent, Intent):
                reported_status = status
            elif intent.kind in (IntentKind.CANCEL, *EXIT_KINDS):
                return get_status() is JoinStatus.SEATED
            else:
                reported_status = None
    return True
