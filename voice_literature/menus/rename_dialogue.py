"""The dialogue that renames a player."""

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import EXIT_KINDS, prompt_choice, send_cancellation
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_sentence
from voice_literature.nlg.names import format_player_name
from voice_literature.nlu.intents import Intent
from voice_literature.rules.names import validate_names


async def prompt_rename(dialogue: DialogueManager, intent: Intent, names: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return `names` with one changed, or None after reporting a rejection or cancellation."""
    seat, name = intent.player, intent.text
    if seat is None or seat == dialogue.context.seat:
        others = {s: format_player_name(n) for s, n in enumerate(names) if s != dialogue.context.seat}
        with dialogue.enter_subdialogue("whom"):
            seat = await prompt_choice(
                dialogue,
                format_sentence("menu.settings.whom"),
                others,
                lambda reply: reply.player if reply.player in others else None,
            )
    if seat is not None and not name:
        with dialogue.enter_subdialogue("always", "naming"):
            answer = await dialogue.prompt_intent(format_sentence("menu.settings.new_name"))
        if answer.kind in EXIT_KINDS:
            dialogue.push_intent(answer)
        name = answer.text
    if seat is None or not name:
        await send_cancellation(dialogue)
        return None
    try:
        new_names = validate_names((*names[:seat], name, *names[seat + 1 :]))
    except PlayerError as error:
        await dialogue.send_message(format_sentence("menu.settings.bad", cause=error))
        return None
    await dialogue.send_message(format_sentence("menu.settings.renamed", old=names[seat], new=new_names[seat]))
    return new_names
