"""The dialogue for changing settings and house rules, available in any activity."""

from collections.abc import Awaitable, Callable, Mapping

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import EXIT_KINDS, confirm_irreversible, prompt_choice, send_cancellation
from voice_literature.errors import PlayerError
from voice_literature.menus.main_menu import ACTIVITY_KINDS
from voice_literature.menus.setting_changes import (
    MuteHandler,
    apply_setting_intent,
    describe_setting,
    format_setting_name,
    format_setting_value,
    parse_typed_setting,
    reset_settings,
    resolve_value_reply,
)
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlg.rule_descriptions import describe_replaced_rules, describe_rules
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.ruleset import PRESETS, RULE_CHOICES, RULE_NAMES
from voice_literature.settings.schema import SETTING_CHOICES, SETTING_RANGES, Settings

SETTING_GROUPS: Mapping[str, tuple[str, ...]] = {
    "speech": (
        "output", "rate", "style", "voice", "voice_volume", "cue_volume", "mono", "seat_voices",
        "speaker", "natural_voices",
    ),
    "timing": ("pace", "gap", "beat", "skipping"),
    "hearing": (
        "listening", "headphones", "confirm_moves", "wake_word", "microphone", "model",
        "longest_pause",
    ),
    "screen": ("captions", "wipe", "instant_keys", "braille_width", "short_cards"),
    "games": (
        "mode", "players", "opponents", "teammates", "my_name", "warnings", "quiz",
        "first_refusal", "chat",
    ),
    "house_rules": ("rules", *RULE_NAMES),
}  # fmt: skip
MENU_TOPICS = ("setting_names", "going_back")
NEXT_GAME_SETTINGS = ("mode", "players", "rules", *RULE_NAMES)
CLOSING_KINDS = (IntentKind.DONE, IntentKind.ASK, IntentKind.CLAIM, IntentKind.PASS, IntentKind.GO_ON, *ACTIVITY_KINDS)

_FREE_NUMBERS = (*SETTING_RANGES, "target_score")
_NUMERIC_CHOICES = ("players", "high_points")
_TEXT_TOPICS = {"wake_word": "wake_words", "my_name": "naming"}

type SettingsGuard = Callable[[DialogueManager, Settings], Awaitable[bool]]
"""Returns whether new settings may be applied. It may prompt, and explains its own refusal."""


class SettingsDialogue:
    """`list_installed` returns the available devices, voices or models for a setting name."""

    def __init__(
        self,
        dialogue: DialogueManager,
        list_installed: Callable[[str], list[str]] = lambda name: [],
        guard: SettingsGuard | None = None,
    ) -> None:
        self._dialogue = dialogue
        self._list_installed = list_installed
        self._mute = MuteHandler(dialogue)
        self._guard = guard

    async def handle_intent(self, intent: Intent) -> bool:
        if intent.kind in (IntentKind.SET, IntentKind.ADJUST):
            await self.apply_change(intent)
        elif intent.kind == IntentKind.SET_TEXT:
            await self.apply_change(parse_typed_setting(intent.text or ""))
        elif intent.kind == IntentKind.SETTING and intent.option:
            if not await self._prompt_value(intent.option):
                self._discard_exit_request()
                await send_cancellation(self._dialogue)
        elif intent.kind == IntentKind.GET_SETTING and intent.option:
            await self._dialogue.send_message(describe_setting(intent.option, self._dialogue.settings))
        elif intent.kind == IntentKind.RESET_SETTINGS:
            await self._confirm_reset()
        elif intent.kind == IntentKind.SETTINGS:
            await self.run_menu()
        elif intent.kind == IntentKind.RULES:
            await self._dialogue.send_message(describe_rules(self._dialogue.settings.rules))
        else:
            return await self._mute.handle_intent(intent)
        return True

    async def apply_change(self, intent: Intent, *, quietly: bool = False) -> bool:
        """Apply `intent`. Return False if the change was rejected."""
        dialogue, name = self._dialogue, intent.option or ""
        old = dialogue.settings
        try:
            new = apply_setting_intent(old, intent)
        except PlayerError as error:
            await dialogue.send_message(format_sentence("menu.settings.bad", cause=error))
            return False
        for validate in dialogue.preferences.validators:
            if refusal := validate(new):
                await dialogue.send_message(refusal)
                return False
        if self._guard and not await self._guard(self._dialogue, new):
            return False
        save_error = dialogue.preferences.commit_settings(new)
        at_limit = intent.kind == IntentKind.ADJUST and new == old
        is_deferred = name in NEXT_GAME_SETTINGS and "table" in dialogue.context.topics
        replaced_rules = describe_replaced_rules(name, old.rules, new.rules)
        message = join_messages(
            describe_setting(name, new),
            replaced_rules,
            format_sentence("menu.settings.at_limit") if at_limit else None,
            format_sentence("menu.settings.next_game") if is_deferred else None,
        )
        is_announced = replaced_rules is not None or not quietly
        if save_error or is_announced:
            await dialogue.send_message(join_messages(message if is_announced else None, save_error))
        return True

    async def run_menu(self) -> None:
        """List the settings by group. The menu stays open after a change; "back" goes up one level."""
        dialogue = self._dialogue
        groups = {group: format_phrase(f"menu.settings.group.{group}") for group in SETTING_GROUPS}
        with dialogue.use_display(title=format_sentence("menu.item.settings")):
            while name := await self._pick_name(format_sentence("menu.settings.which_group"), groups):
                await (self._run_group_menu(name) if name in SETTING_GROUPS else self._prompt_value(name))
        self._discard_exit_request()
        await send_cancellation(dialogue, format_sentence("menu.settings.closed"))

    def _discard_exit_request(self) -> None:
        """Drop the queued `DONE` that has closed every level."""
        if self._dialogue.next_queued_kind == IntentKind.DONE:
            self._dialogue.drain_queued_intents()

    async def _confirm_reset(self) -> None:
        dialogue, defaults = self._dialogue, reset_settings(self._dialogue.settings)
        if not await confirm_irreversible(dialogue, format_sentence("menu.settings.reset_sure")):
            await send_cancellation(dialogue)
        elif not self._guard or await self._guard(dialogue, defaults):
            save_error = dialogue.preferences.commit_settings(defaults)
            await dialogue.send_message(join_messages(format_sentence("menu.settings.reset"), save_error))

    async def _run_group_menu(self, group: str) -> None:
        names = {name: format_setting_name(name) for name in SETTING_GROUPS[group]}
        prompt, lists_options = format_sentence("menu.settings.which"), True
        while name := await self._pick_name(prompt, names, lists_options=lists_options):
            if name in SETTING_GROUPS:
                return await self._run_group_menu(name)
            await self._prompt_value(name)
            prompt, lists_options = format_sentence("menu.settings.another"), False
        return None

    async def _pick_name(
        self, prompt: Message, names: Mapping[str, Message], *, lists_options: bool = True
    ) -> str | None:
        """Return a name, or None to go up. An intent in `CLOSING_KINDS` is requeued and closes every level."""
        dialogue = self._dialogue

        def extract_name(reply: Intent) -> str | None:
            if reply.kind in CLOSING_KINDS:
                dialogue.push_intent(reply)
                return ""
            return reply.option if reply.kind == IntentKind.SETTING_NAME else None

        if dialogue.next_queued_kind in (*CLOSING_KINDS, *EXIT_KINDS):
            return None
        with dialogue.enter_subdialogue(*MENU_TOPICS):
            return await prompt_choice(dialogue, prompt, names, extract_name, lists_options=lists_options) or None

    async def _prompt_value(self, name: str) -> bool:
        """Prompt for setting `name` and apply the reply. Return False if the player went back."""
        dialogue = self._dialogue
        current = describe_setting(name, dialogue.settings)
        description = None if name in ("rules", *RULE_NAMES) else format_sentence(f"options.about.{name}")

        async def redirect_change(intent: Intent) -> bool:
            """Turn a full command for this setting into an answer, so that the prompt closes."""
            if intent.kind not in (IntentKind.SET, IntentKind.ADJUST) or intent.option != name:
                return False
            changes.append(intent)
            dialogue.push_intent(Intent(IntentKind.CANCEL))
            return True

        changes: list[Intent | None] = []
        with dialogue.enter_subdialogue(*get_value_topics(name), intent_handler=redirect_change):
            if options := self._list_values(name):
                prompt = join_messages(description, current, format_sentence("menu.settings.which_value"))
                changes.append(await self._prompt_listed_value(name, prompt, options))
            else:
                changes.append(await self._prompt_free_value(name, join_messages(description, current)))
        if changes[0]:
            await self.apply_change(changes[0])
        return changes[0] is not None

    async def _prompt_listed_value(self, name: str, prompt: Message, options: Mapping[str, Message]) -> Intent | None:
        changes = {Intent(IntentKind.SET, option=name, text=value): label for value, label in options.items()}

        def extract_change(reply: Intent) -> Intent | None:
            return change if (change := resolve_value_reply(name, reply)) in changes else None

        return await prompt_choice(
            self._dialogue,
            prompt,
            changes,
            extract_change,
            lists_options=True,
            numbers=name not in _NUMERIC_CHOICES,
            exit_kinds=(IntentKind.DONE,),
            explanation=format_sentence(f"options.about.{name}") if name in RULE_NAMES else None,
        )

    def _list_values(self, name: str) -> dict[str, Message]:
        """Return the selectable values, in the form that `Settings.apply_change` accepts."""
        settings = self._dialogue.settings
        if name == "rules":
            return {preset: Message.from_text(preset) for preset in PRESETS}
        if isinstance(settings.get(name), bool):
            return {"on": format_phrase("words.on"), "off": format_phrase("words.off")}
        if choices := SETTING_CHOICES.get(name) or RULE_CHOICES.get(name):
            return {str(choice): format_setting_value(choice) for choice in choices}
        installed_values = self._list_installed(name)
        return {choice: format_setting_value(choice) for choice in ("", *installed_values)} if installed_values else {}

    async def _prompt_free_value(self, name: str, introduction: Message) -> Intent | None:
        dialogue = self._dialogue
        if name not in (*_FREE_NUMBERS, *_TEXT_TOPICS):
            await dialogue.send_message(join_messages(introduction, format_sentence("menu.settings.none_installed")))
            return None
        request = format_sentence(f"menu.settings.say_{'number' if name in _FREE_NUMBERS else name}")
        question, exit_kinds = join_messages(introduction, request), (IntentKind.DONE, *EXIT_KINDS)
        while (reply := await dialogue.prompt_intent(question)).kind not in exit_kinds:
            if reply.kind in (IntentKind.CANCEL, IntentKind.NO):
                return None
            if reply.kind == IntentKind.VALUE and (change := resolve_value_reply(name, reply)):
                return change
            question = request
        dialogue.push_intent(reply)
        return None


def get_value_topics(name: str) -> tuple[str, ...]:
    """Return the grammar topics of the value prompt of setting `name`."""
    if name in _TEXT_TOPICS:
        return ("going_back", "always", _TEXT_TOPICS[name])  # Any typed text is a name, so "cancel" comes first.
    return ("amount" if name in (*_FREE_NUMBERS, *_NUMERIC_CHOICES) else "values", "going_back")
