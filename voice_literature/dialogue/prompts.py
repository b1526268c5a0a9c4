"""Yes/no and multiple-choice prompts, answerable by word or by number."""

from collections.abc import Callable, Mapping, Sequence

from voice_literature.dialogue.display import DisplayOption, create_yes_no_options
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.nlg.messages import Message, format_list, format_phrase, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import UNSURE_INTENT, Intent

EXIT_KINDS = (IntentKind.MENU, IntentKind.NEW_GAME, IntentKind.RESIGN)
"""Intent kinds that end any subdialogue and are then executed."""
_NON_ANSWER_KINDS = (IntentKind.GO_ON, IntentKind.CHOOSE)
"""Intent kinds that neither answer a yes/no prompt nor replace it."""
MAX_REPROMPT_OPTIONS, MAX_REPROMPT_LABEL_WORDS = 6, 5
"""After a no-match, a longer list, or one with a longer label, is given only on request."""


def format_numbered_list(labels: Sequence[Message]) -> Message:
    lines = (format_phrase("dialogue.option", number=n, label=label) for n, label in enumerate(labels, 1))
    return join_messages(*lines, separator="\n")


def select_by_number[T](intent: Intent, options: Sequence[T]) -> T | None:
    """Return the item of `options` at `intent`'s one-based number or its position ("last", "middle"), or None."""
    middle = (len(options) + 1) // 2 if len(options) % 2 else 0
    number = {"last": len(options), "middle": middle}.get(intent.value or "", intent.number or 0)
    return options[number - 1] if intent.kind == IntentKind.CHOOSE and 0 < number <= len(options) else None


async def send_cancellation(dialogue: DialogueManager, *messages: Message | None) -> None:
    """Announce that a subdialogue was canceled, unless another intent is already queued."""
    if not dialogue.has_pending_input:
        await dialogue.send_message(join_messages(*messages) if messages else format_sentence("dialogue.cancelled"))


async def prompt_yes_no(dialogue: DialogueManager, prompt: Message) -> bool:
    """Wait for yes or no. Any other intent without a handler counts as no and is requeued."""
    question = prompt
    while True:
        with dialogue.enter_subdialogue("confirming"):
            intent = await dialogue.prompt_intent(
                question, format_sentence("dialogue.yes_or_no"), create_yes_no_options(), prompt
            )
        if intent.kind not in _NON_ANSWER_KINDS:
            return _resolve_yes_no(dialogue, intent)
        question = join_messages(prompt, format_sentence("dialogue.yes_or_no"))


async def prompt_offer(dialogue: DialogueManager, prompt: Message, explanation: Message) -> bool:
    """Like `prompt_yes_no`, for an action that can be undone, so that any wording of agreement accepts it."""
    question, options = prompt, create_yes_no_options()
    with dialogue.enter_subdialogue("offer", "confirming"):
        while True:
            intent = await dialogue.prompt_intent(question, explanation, options, prompt)
            if intent.kind not in (*_NON_ANSWER_KINDS, IntentKind.NO_PREFERENCE):
                break
            is_unsure = intent.kind == IntentKind.NO_PREFERENCE
            question = join_messages(explanation if is_unsure else None, prompt, format_sentence("dialogue.yes_or_no"))
    return intent.kind == IntentKind.AGREE or _resolve_yes_no(dialogue, intent)


async def confirm_irreversible(dialogue: DialogueManager, prompt: Message) -> bool:
    """Like `prompt_yes_no`, but even a global intent counts as no, so that no later yes applies."""
    with dialogue.enter_subdialogue("confirming"), dialogue.use_display(prompt=prompt, options=create_yes_no_options()):
        await dialogue.send_message(prompt)
        reprompt_kinds = (*_NON_ANSWER_KINDS, IntentKind.REPEAT, IntentKind.HELP)
        while not isinstance(intent := await dialogue.receive_raw_intent(), Intent) or intent.kind in reprompt_kinds:
            await dialogue.send_message(join_messages(prompt, format_sentence("dialogue.yes_or_no")))
    return _resolve_yes_no(dialogue, intent)


def _resolve_yes_no(dialogue: DialogueManager, reply: Intent) -> bool:
    is_answer = reply.kind in (IntentKind.YES, IntentKind.NO, IntentKind.CANCEL) or reply == UNSURE_INTENT
    if follow_up := (reply.then if is_answer else reply):
        dialogue.push_intent(follow_up)
    return reply.kind == IntentKind.YES


async def prompt_choice[T](
    dialogue: DialogueManager,
    prompt: Message,
    options: Mapping[T, Message],
    extract_choice: Callable[[Intent], T | None],
    *,
    lists_options: bool = False,
    numbers: bool = True,
    exit_kinds: tuple[IntentKind, ...] = (),
    terse: bool = False,
    explanation: Message | None = None,
) -> T | None:
    """Return the selected key of `options`, or None if the player cancels.

    `extract_choice` parses a reply in words, and may return a value outside `options`. The options are listed for typed
    input or help, always with `lists_options`, and only for help with `terse`. Disable `numbers` if a reply in words
    can be a number, as a rank can. An intent in `exit_kinds` ends the prompt and is requeued. `explanation`
    replaces the default help.
    """
    labels = list(options.values())
    display_options = tuple(
        DisplayOption(label, Intent(IntentKind.CHOOSE, number=number), key.kind if isinstance(key, Intent) else None)
        for number, (key, label) in enumerate(options.items(), 1)
    )
    option_list = (
        format_numbered_list(labels)
        if numbers
        else format_sentence("dialogue.options", labels=format_list(labels, "or"))
    )
    instructions = format_sentence("dialogue.pick" if numbers else "dialogue.help")
    full_prompt = join_messages(prompt, option_list, separator="\n")
    question = full_prompt if (lists_options or dialogue.is_typed) and not terse else prompt
    reprompt = join_messages(prompt, format_sentence("dialogue.say_help"))
    has_short_labels = all(len(label.full.split()) <= MAX_REPROMPT_LABEL_WORDS for label in labels)
    if 0 < len(labels) <= MAX_REPROMPT_OPTIONS and has_short_labels:
        reprompt = format_sentence("dialogue.answers", question=prompt, labels=format_list(labels, "or"))
    with dialogue.enter_subdialogue(*(["choice"] if numbers else [])):
        while True:
            hint = instructions if question is full_prompt else join_messages(instructions, option_list, separator="\n")
            intent = await dialogue.prompt_intent(
                question, explanation or hint, display_options, prompt, reprompt=reprompt
            )
            if intent.kind == IntentKind.NO and intent.then:
                intent = intent.then
            for choice in (extract_choice(intent), select_by_number(intent, list(options))):
                if choice is not None:
                    return choice
            if intent.kind in (*EXIT_KINDS, *exit_kinds):
                dialogue.push_intent(intent)
                return None
            if intent.kind in (IntentKind.NO, IntentKind.CANCEL, IntentKind.DONE):
                return None
            question = full_prompt
