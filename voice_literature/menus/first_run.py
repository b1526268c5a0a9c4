"""First-run setup: a sequence of questions, each of which can be skipped."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from voice_literature.bots.levels import Level
from voice_literature.dialogue.display import DisplayOption, create_yes_no_options
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import prompt_choice
from voice_literature.errors import PlayerError
from voice_literature.menus.main_menu import create_labels, match_menu_item
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.names import InvalidNameError, validate_name

SKIP_KINDS = (IntentKind.NO_PREFERENCE, IntentKind.GO_ON, IntentKind.SKIP, IntentKind.CANCEL)
FIRST_ACTIVITY_KINDS = (IntentKind.LEARN, IntentKind.NEW_GAME, IntentKind.DRILL, IntentKind.JOIN)
LEVEL_BY_EXPERIENCE = {"never": Level.BEGINNER, "little": Level.CASUAL, "lot": Level.STRONG}


@dataclass(frozen=True, slots=True)
class SetupPlatform:
    """The platform capabilities and actions that first-run setup uses."""

    has_sound: bool
    can_hear: Callable[[], bool]
    is_hold_to_speak: Callable[[], bool]
    get_microphone_advice: Callable[[], Message | None]
    shortcut_location: Message
    add_shortcut: Callable[[], Awaitable[object]]
    in_terminal: bool = True
    """Instant keys and the shortcut apply only to a terminal."""
    can_open_browser: bool = False


async def run_first_run_setup(dialogue: DialogueManager, platform: SetupPlatform) -> Intent | None:
    """Run the steps and return the first activity. Requesting one at any step skips the rest."""
    title = format_sentence("menu.welcome.title")
    with dialogue.enter_activity("welcome", "menu", "settings", "always"), dialogue.use_display(title=title):
        await dialogue.send_message(format_sentence("menu.welcome.hello"))
        for step in _STEPS:
            if (reply := await step(dialogue, platform)) and match_menu_item(reply):
                break
        else:
            options = create_labels(FIRST_ACTIVITY_KINDS)
            prompt = format_sentence("menu.welcome.begin")
            reply = await prompt_choice(dialogue, prompt, options, _match_item_or_skip, terse=True)
    # The browser session runs its own first-run prompts.
    if not (reply and reply.kind == IntentKind.BROWSER):
        await _save_setting(dialogue, "welcomed", "on")
    return match_menu_item(reply) if reply else None


async def _prompt_front_end(dialogue: DialogueManager, platform: SetupPlatform) -> Intent | None:
    if not platform.can_open_browser:
        return None
    options = {
        Intent(IntentKind.ANSWER, option="terminal"): format_phrase("menu.welcome.here"),
        Intent(IntentKind.BROWSER): format_phrase("menu.welcome.in_browser"),
    }
    return await _prompt_options(dialogue, "where", "front_end", options, default=next(iter(options)))


async def _prompt_output(dialogue: DialogueManager, platform: SetupPlatform) -> Intent | None:
    outputs = ("voice", "reader", "text") if platform.has_sound else ("reader", "text")
    labels = {output: format_phrase(f"menu.welcome.{output}") for output in outputs}
    return await _prompt_setting(
        dialogue, "who", "speech_output", "output", labels, default="voice" if platform.has_sound else "text"
    )


async def _prompt_headphones(dialogue: DialogueManager, platform: SetupPlatform) -> Intent | None:
    if not platform.can_hear():
        return None
    labels = {"on": format_phrase("menu.welcome.on_headphones"), "off": format_phrase("menu.welcome.on_speakers")}
    return await _prompt_setting(dialogue, "headphones", "audio_device", "headphones", labels, default="off")


async def _check_microphone(dialogue: DialogueManager, platform: SetupPlatform) -> Intent | None:
    if not platform.can_hear():
        return None
    uses_space_key = platform.is_hold_to_speak()
    with dialogue.enter_subdialogue("microphone_check"):
        reply = await dialogue.prompt_intent(
            format_sentence(f"menu.welcome.microphone{'_space' if uses_space_key else ''}"),
            _format_explanation("microphone"),
            (_create_skip_option(),),
        )
    result_message = format_sentence("menu.welcome.unchecked" if dialogue.is_typed else "menu.welcome.heard")
    await dialogue.send_message(join_messages(result_message, platform.get_microphone_advice()))
    return reply


async def _prompt_speech_rate(dialogue: DialogueManager, platform: SetupPlatform) -> Intent | None:
    """ "Faster" and "slower" are global intents, each acknowledged at the new rate."""
    if not dialogue.ui.uses_synthesizer:
        return None
    options = (
        DisplayOption(format_sentence("menu.welcome.rate_right"), Intent(IntentKind.YES)),
        *(
            DisplayOption(
                format_sentence(f"menu.welcome.{word}"), Intent(IntentKind.ADJUST, option="rate", value=direction)
            )
            for word, direction in (("faster", "up"), ("slower", "down"))
        ),
    )
    prompt = format_sentence("menu.welcome.rate")
    with dialogue.enter_subdialogue("rate_check"):
        while (
            reply := await dialogue.prompt_intent(prompt, _format_explanation("rate"), options)
        ).kind == IntentKind.NO:
            pass
    return reply


async def _prompt_name(dialogue: DialogueManager, platform: SetupPlatform) -> Intent | None:
    prompt, hint = format_sentence("menu.welcome.name"), format_sentence("menu.welcome.name_help")

    async def redirect_introduction(intent: Intent) -> bool:
        """Treat "my name is Maria", which is also a settings command, as the answer."""
        if is_introduction := intent.kind == IntentKind.SET and intent.option == "my_name":
            dialogue.push_intent(Intent(IntentKind.VALUE, text=intent.text))
        return is_introduction

    # Any typed text can be a name, so the commands must be read first.
    with dialogue.enter_activity("welcome", "menu", "always", "naming", intent_handler=redirect_introduction):
        while (reply := await dialogue.prompt_intent(prompt, hint, (_create_skip_option(),))).text:
            try:
                name = validate_name(reply.text)
            except InvalidNameError as error:
                await dialogue.send_message(format_sentence("menu.welcome.bad_name", cause=error))
                continue
            await _save_setting(dialogue, "my_name", name)
            await dialogue.send_message(format_sentence("menu.welcome.greeting", name=name))
            break
    return reply


async def _prompt_experience(dialogue: DialogueManager, platform: SetupPlatform) -> Intent | None:
    never, little, _ = answers = [
        Intent(IntentKind.ANSWER, option="experience", value=amount) for amount in LEVEL_BY_EXPERIENCE
    ]
    options = {answer: format_phrase(f"menu.welcome.{answer.value}") for answer in answers}

    def extract_answer(reply: Intent) -> Intent | None:
        return {IntentKind.NO: never, IntentKind.YES: little}.get(reply.kind)

    reply = await _prompt_options(dialogue, "experience", "experience", options, never, extract_answer)
    if reply == never:
        with dialogue.enter_subdialogue("table_size"):
            return await _offer_setting(dialogue, "four_players", "players", 4)
    if reply and (level := LEVEL_BY_EXPERIENCE.get(reply.value or "")):
        await _save_setting(dialogue, "opponents", level)
        await dialogue.send_message(format_sentence("menu.welcome.level", level=level))
    return reply


async def _offer_instant_keys(dialogue: DialogueManager, platform: SetupPlatform) -> Intent | None:
    return await _offer_setting(dialogue, "instant_keys", "instant_keys", True) if platform.in_terminal else None


async def _offer_shortcut(dialogue: DialogueManager, platform: SetupPlatform) -> Intent | None:
    if not platform.in_terminal:
        return None
    offer = format_sentence("menu.welcome.shortcut", place=platform.shortcut_location)
    reply = await _prompt_offer(dialogue, "shortcut", offer)
    if reply.kind == IntentKind.YES:
        try:
            await platform.add_shortcut()
        except PlayerError as error:
            await dialogue.send_message(Message.from_text(str(error)))
        else:
            await dialogue.send_message(format_sentence("menu.welcome.added"))
    return reply


_STEPS = (
    _prompt_front_end,
    _prompt_output,
    _prompt_headphones,
    _check_microphone,
    _prompt_speech_rate,
    _prompt_name,
    _prompt_experience,
    _offer_shortcut,
    _offer_instant_keys,
)


async def _offer_setting(dialogue: DialogueManager, question: str, setting: str, value: object) -> Intent:
    reply = await _prompt_offer(dialogue, question, format_sentence(f"menu.welcome.{question}"))
    if reply.kind == IntentKind.YES:
        await _save_setting(dialogue, setting, value)
    return reply


async def _prompt_offer(dialogue: DialogueManager, question: str, prompt: Message) -> Intent:
    """Return the reply to `prompt`, with any wording of agreement as `YES`."""
    with dialogue.enter_subdialogue("offer"):
        reply = await dialogue.prompt_intent(prompt, _format_explanation(question), create_yes_no_options())
    if reply.kind == IntentKind.NO_PREFERENCE:
        await dialogue.send_message(format_sentence("menu.welcome.left_as_is"))
    return Intent(IntentKind.YES) if reply.kind == IntentKind.AGREE else reply


def _format_explanation(question: str) -> Message:
    return format_sentence(f"menu.welcome.about.{question}")


def _create_skip_option() -> DisplayOption:
    return DisplayOption(format_sentence("menu.welcome.skip"), Intent(IntentKind.SKIP))


async def _prompt_options(
    dialogue: DialogueManager,
    question: str,
    topic: str,
    options: Mapping[Intent, Message],
    default: Intent,
    extract_answer: Callable[[Intent], Intent | None] = lambda reply: None,
) -> Intent | None:
    """Ask `question` with the grammar `topic`. If the player has no preference, announce and return `default`."""
    with dialogue.enter_subdialogue(topic):
        reply = await prompt_choice(
            dialogue,
            format_sentence(f"menu.welcome.{question}"),
            options,
            lambda reply: reply if reply in options else extract_answer(reply) or _match_item_or_skip(reply),
            lists_options=True,
            terse=question != "who",  # The other questions name their answers.
            explanation=_format_explanation(question),
        )
    if reply and reply.kind == IntentKind.NO_PREFERENCE:
        await dialogue.send_message(format_sentence("menu.welcome.default", choice=options[default]))
        return default
    return reply


async def _prompt_setting(
    dialogue: DialogueManager, question: str, topic: str, setting: str, labels: Mapping[str, Message], default: str
) -> Intent | None:
    options = {Intent(IntentKind.ANSWER, option=setting, value=value): text for value, text in labels.items()}
    default_answer = Intent(IntentKind.ANSWER, option=setting, value=default)
    reply = await _prompt_options(dialogue, question, topic, options, default_answer)
    if reply in options and reply is not None:
        await _save_setting(dialogue, setting, reply.value)
    return reply


async def _save_setting(dialogue: DialogueManager, setting: str, value: object) -> None:
    if save_error := dialogue.preferences.commit_settings(dialogue.settings.apply_change(setting, value)):
        await dialogue.send_message(save_error)


def _match_item_or_skip(reply: Intent) -> Intent | None:
    return reply if reply.kind in SKIP_KINDS else match_menu_item(reply)
